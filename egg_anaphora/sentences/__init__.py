"""The paper's subject: sentences such as "Mary sits and Mary reads", and their anaphors."""

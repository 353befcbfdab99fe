"""The evaluation loop: a fit returns predictions, and metrics are functions of those."""

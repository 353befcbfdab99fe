"""Tables, figures and the report page. This layer reads scores and never fits."""

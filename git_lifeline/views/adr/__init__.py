"""Reading decision records (ADRs) as teams write them. Pure: text in, values out."""

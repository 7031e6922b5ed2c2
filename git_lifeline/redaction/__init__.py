"""`redact`: taking an entry's words out of every clone. What follows by itself is in store/."""

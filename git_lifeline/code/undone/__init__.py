"""The marks that come from the checkout: `code reverted` and `code gone`."""

"""Images, masks, tables and data set layouts, as users have them."""

(jsx_closing_element name: (identifier) @skip)

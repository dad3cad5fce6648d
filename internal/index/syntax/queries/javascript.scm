(class_declaration name: (_) @name (class_heritage (_) @base)) @type
(field_definition property: (_) @name) @value
(field_definition property: (_) @name value: (_) @init) @value
(formal_parameters (identifier) @name @local)

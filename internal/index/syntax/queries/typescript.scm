(abstract_class_declaration name: (_) @name body: (_) @body) @type
(class_declaration name: (_) @name (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)])) @type
(abstract_class_declaration name: (_) @name (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)])) @type
(interface_declaration name: (_) @name body: (_) @body) @interface
(interface_declaration name: (_) @name (extends_type_clause (_) @base)) @interface
(type_alias_declaration name: (_) @name value: (_) @typed) @type
(enum_declaration name: (_) @name body: (_) @body) @type
(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @value)
(function_signature name: (_) @name) @function
(function_declaration name: (_) @name return_type: (_) @typed) @function
(class_body (method_definition name: (_) @name return_type: (_) @typed) @function)
(variable_declarator name: (identifier) @name value: (arrow_function return_type: (_) @typed)) @function
(variable_declarator name: (identifier) @name type: (_) @typed) @value
(abstract_method_signature name: (_) @name) @function
(interface_body (method_signature name: (_) @name) @function)
(interface_body (method_signature name: (_) @name return_type: (_) @typed) @function)
(interface_body (property_signature name: (_) @name type: (_) @typed) @value)
(type_alias_declaration value: (object_type (property_signature name: (_) @name type: (_) @typed) @value))
(public_field_definition name: (_) @name) @value
(public_field_definition name: (_) @name type: (_) @typed) @value
(public_field_definition name: (_) @name value: (_) @init) @value

[(function_type) (call_signature) (construct_signature) (conditional_type) (index_signature)] @scope
(required_parameter pattern: (identifier) @name) @local
(required_parameter pattern: (identifier) @name type: (_) @typed) @local
(required_parameter (accessibility_modifier) pattern: (identifier) @name type: (_) @typed) @field
(optional_parameter pattern: (identifier) @name) @local
(optional_parameter pattern: (identifier) @name type: (_) @typed) @local
(type_parameter name: (_) @name) @local
(infer_type . (type_identifier) @name) @local
(mapped_type_clause name: (_) @name @local)
(index_signature name: (_) @name @local)

(type_identifier) @ref
(nested_type_identifier module: (_) @of name: (_) @name) @member
(type_annotation (_) @of) @wrap
(generic_type name: (_) @of) @wrap
(array_type (_) @of) @list
(non_null_expression (_) @of) @wrap
(as_expression (_) @of .) @wrap

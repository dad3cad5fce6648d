; Time this query after any edit. Some equivalent patterns take tree-sitter minutes to analyse for
; this grammar, which is why several start with a wildcard.
(class_declaration name: (type_identifier) @name body: (_) @body) @type
(class_declaration name: (type_identifier) @name (inheritance_specifier (user_type) @base)) @type
(class_declaration "extension" (user_type) @name) @extend
(class_declaration "extension" (user_type) @name (inheritance_specifier (user_type) @base)) @extend
(protocol_declaration name: (type_identifier) @name body: (_) @body) @interface
(protocol_declaration name: (type_identifier) @name (inheritance_specifier (user_type) @base)) @interface
(typealias_declaration (type_identifier) @name (user_type)? @typed) @type
(associatedtype_declaration (type_identifier) @name) @type
(enum_entry name: (simple_identifier) @name) @value
(_ "func" name: (simple_identifier) @name) @function
(_ "func" name: (simple_identifier) @name (function_body) @body) @function
(_ "func" name: (simple_identifier) @name [(user_type) (optional_type) (array_type)] @typed) @function
(init_declaration "init" @name (function_body)? @body) @constructor
(property_declaration (pattern (simple_identifier) @name)) @value
(property_declaration (pattern (simple_identifier) @name) . (type_annotation (_) @typed)) @value
(property_declaration (pattern (simple_identifier) @name) value: (_) @init) @value
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @typed)) @value
((_ (modifiers (visibility_modifier) @_visible)) @hidden (#eq? @_visible "private"))
((_ (modifiers (visibility_modifier) @_visible)) @hidden (#eq? @_visible "fileprivate"))

[(function_body) (computed_property) (willset_didset_block) (lambda_literal) (subscript_declaration) (for_statement) (if_statement)
 (while_statement) (switch_entry) (catch_block)] @scope
(parameter name: (simple_identifier) @name) @local
(parameter name: (simple_identifier) @name [(user_type) (optional_type) (array_type)] @typed) @local
(lambda_parameter name: (simple_identifier) @name) @local
(_ bound_identifier: (simple_identifier) @name @local)
(pattern (pattern . (simple_identifier) @name @local .))
(for_statement item: (pattern (simple_identifier) @name @local) collection: (_) @each)
(type_parameter . (type_identifier) @name) @local
; A label is no reference, and what .name belongs to depends on a type that is not written.
(parameter external_name: (_) @skip)
(value_argument_label (simple_identifier) @skip)
(call_suffix name: (simple_identifier) @skip)
(tuple_expression name: (simple_identifier) @skip)
(tuple_type_item name: (simple_identifier) @skip)
(enum_type_parameters (simple_identifier) @skip)
(navigation_suffix (simple_identifier) @skip)
(prefix_expression "." (simple_identifier) @skip)
(pattern (simple_identifier) @skip)
(identifier (simple_identifier) @skip)
(attribute (simple_identifier) @skip)

(simple_identifier) @ref
(user_type) @path @typename
(self_expression) @self
((simple_identifier) @self (#eq? @self "Self"))
((user_type) @self (#eq? @self "Self"))
(super_expression) @super
(_ target: (_) @of (navigation_suffix (simple_identifier) @name)) @member
(call_expression . (_) @of) @call
(constructor_expression (user_type) @of @new) @call
(optional_type (user_type) @of) @wrap
(array_type (user_type) @of) @list
(postfix_expression target: (_) @of) @wrap
(try_expression expr: (_) @of) @wrap
(await_expression expr: (_) @of) @wrap
(_ (as_operator) (user_type) @of) @wrap

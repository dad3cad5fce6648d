(function_item name: (_) @name body: (_) @body) @function
(function_item name: (_) @name return_type: (_) @typed) @function
(function_signature_item name: (_) @name) @function
(function_signature_item name: (_) @name return_type: (_) @typed) @function
(struct_item name: (_) @name) @type
(union_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(type_item name: (_) @name type: (_) @typed) @type
(trait_item name: (_) @name body: (_) @body) @interface
(trait_item name: (_) @name bounds: (_ (_) @base)) @interface
(mod_item name: (_) @name body: (_) @body) @namespace
(mod_item name: (_) @skip !body)
(impl_item type: (_) @name) @extend
(impl_item trait: (_) @base type: (_) @name) @extend
(enum_variant name: (_) @name) @value
(struct_item body: (_ (field_declaration name: (_) @name type: (_) @typed) @value))
(const_item name: (_) @name type: (_) @typed) @value
(static_item name: (_) @name type: (_) @typed) @value
(macro_definition name: (_) @name) @value

[(block) (closure_expression) (match_arm) (for_expression) (if_expression) (while_expression)] @scope
(parameter pattern: (identifier) @name type: (_) @typed) @local
(let_declaration pattern: (identifier) @name) @local
(let_declaration pattern: (identifier) @name type: (_) @typed) @local
(let_declaration pattern: (identifier) @name value: (_) @init) @local
(closure_parameters (identifier) @name @local)
(for_expression pattern: (identifier) @name @local)
(tuple_pattern (identifier) @name @local)
(tuple_struct_pattern "(" (identifier) @name @local)
(slice_pattern (identifier) @name @local)
(ref_pattern (identifier) @name @local)
(mut_pattern (identifier) @name @local)
(reference_pattern (identifier) @name @local)
(field_pattern pattern: (identifier) @name @local)
(field_pattern name: (shorthand_field_identifier) @name @local)
(match_pattern . (identifier) @skip)
(type_parameters (type_identifier) @name @local)
(constrained_type_parameter left: (type_identifier) @name @local)
(lifetime (identifier) @skip)
; The arguments of a macro are tokens, where only a plain call can be made out.
(token_tree ["." "::"] . (identifier) @skip)
(token_tree (identifier) @skip . ":")
(attribute_item) @scope

(use_declaration argument: [(identifier) (scoped_identifier)] @of @import)
(use_list [(identifier) (scoped_identifier)] @of @import)
(scoped_use_list path: (_) @of list: (use_list (self) @import))
(use_as_clause path: (_) @of alias: (_) @alias) @import
(use_wildcard (_) @of @all) @import
(scoped_use_list path: (_) @of list: (_) @within)

[(identifier) (crate) (super)] @ref
(type_identifier) @typeref
(scoped_identifier path: (self) @ref)
(scoped_use_list path: (self) @ref)
(field_expression value: (self) @self)
((identifier) @self (#eq? @self "Self"))
((type_identifier) @self (#eq? @self "Self"))
(scoped_identifier path: (_) @of name: (_) @name) @member
(scoped_type_identifier path: (_) @of name: (_) @name) @member
(field_expression value: (_) @of field: (_) @name) @member
(call_expression function: (_) @of) @call
(struct_expression name: (_) @of) @wrap
(generic_type type: (_) @of) @wrap
(generic_function function: (_) @of) @wrap
(reference_type type: (_) @of) @wrap
(dynamic_type trait: (_) @of) @wrap
(reference_expression value: (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap

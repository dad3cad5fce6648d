(namespace_definition name: (_) @package)
(class_declaration name: (_) @name body: (_) @body) @type
(class_declaration name: (_) @name [(base_clause (_) @base) (class_interface_clause (_) @base)]) @type
(class_declaration name: (_) @name body: (_ (use_declaration [(name) (qualified_name)] @base))) @type
(trait_declaration name: (_) @name body: (_) @body) @type
(trait_declaration name: (_) @name body: (_ (use_declaration [(name) (qualified_name)] @base))) @type
(interface_declaration name: (_) @name body: (_) @body) @interface
(interface_declaration name: (_) @name (base_clause (_) @base)) @interface
(enum_declaration name: (_) @name body: (_) @body) @type
(enum_declaration name: (_) @name (class_interface_clause (_) @base)) @type
(enum_declaration name: (_) @name body: (_ (use_declaration [(name) (qualified_name)] @base))) @type
(enum_case name: (_) @name) @value
(const_declaration (const_element . (name) @name)) @value
(function_definition name: (_) @name body: (_) @body) @function
(function_definition name: (_) @name return_type: (_) @typed) @function
(method_declaration name: (_) @name) @function
(method_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name return_type: (_) @typed) @function
(property_declaration (property_element (variable_name (name) @name))) @value
(property_declaration type: (_) @typed (property_element (variable_name (name) @name))) @value
(property_promotion_parameter name: (variable_name (name) @name)) @field
(property_promotion_parameter type: (_) @typed name: (variable_name (name) @name)) @field

[(anonymous_function_creation_expression) (arrow_function)] @scope
(object_creation_expression (declaration_list) @scope @anonymous)
(simple_parameter name: (_) @name) @local
(simple_parameter type: (_) @typed name: (_) @name) @local
(property_promotion_parameter type: (_) @typed name: (_) @name) @local
(catch_clause type: (type_list . (_) @typed .) name: (_) @name @local)
(assignment_expression left: (variable_name) @name right: (_) @init) @local
(foreach_statement "as" [(variable_name) @name @local (pair (variable_name) @name @local)])

(namespace_use_clause . [(name) (qualified_name)] @of .) @import
(namespace_use_clause . [(name) (qualified_name)] @of (namespace_aliasing_clause (name) @alias)) @import
(namespace_use_clause . [(name) (qualified_name)] @path @absolute)
(namespace_use_declaration (namespace_name) @of (namespace_use_group) @within)
(namespace_use_declaration (namespace_name) @path @absolute @prefix)
(namespace_use_group_clause (namespace_name) @of .) @import
(namespace_use_group_clause (namespace_name) @of (namespace_aliasing_clause (name) @alias)) @import
(namespace_use_group_clause (namespace_name) @path)

; A bare name is a reference only in these places.
(qualified_name) @path
(named_type (name) @typeref)
(base_clause (name) @typeref)
(class_interface_clause (name) @typeref)
(use_declaration (name) @typeref)
(attribute (name) @typeref)
(object_creation_expression (name) @ref)
(function_call_expression function: (name) @ref)
(scoped_call_expression scope: (name) @typeref)
(scoped_property_access_expression scope: (name) @typeref)
(class_constant_access_expression . (name) @typeref)
(binary_expression (name) @ref)
(argument (name) @ref .)
(return_statement (name) @ref)
(variable_name) @ref
((variable_name) @self (#eq? @self "$this"))
(relative_scope ["self" "static"]) @self
(relative_scope "parent") @super
((name) @self (#eq? @self "self"))
((name) @self (#eq? @self "static"))
(member_access_expression object: (_) @of name: (name) @name) @member
(nullsafe_member_access_expression object: (_) @of name: (name) @name) @member
(scoped_property_access_expression scope: (_) @of name: (variable_name (name) @name)) @member
(class_constant_access_expression . (_) @of (name) @name .) @member
(member_call_expression object: (_) @of name: (name) @name) @call
(nullsafe_member_call_expression object: (_) @of name: (name) @name) @call
(scoped_call_expression scope: (_) @of name: (name) @name) @call
(function_call_expression function: (_) @of) @call
(object_creation_expression [(name) (qualified_name)] @of @new) @call
(optional_type (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap

(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)
(class_declaration name: (_) @name body: (_) @body) @type
(class_declaration name: (_) @name (base_list (_) @base)) @type
(struct_declaration name: (_) @name body: (_) @body) @type
(struct_declaration name: (_) @name (base_list (_) @base)) @type
(record_declaration name: (_) @name) @type
(record_declaration name: (_) @name (base_list (_) @base)) @type
(interface_declaration name: (_) @name body: (_) @body) @interface
(interface_declaration name: (_) @name (base_list (_) @base)) @interface
(enum_declaration name: (_) @name body: (_) @body) @type
(enum_member_declaration name: (_) @name) @value
(delegate_declaration name: (_) @name) @type
(method_declaration returns: (_) @typed name: (_) @name parameters: (_) @params) @function
(method_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name parameters: (_ ["params" (parameter "=")] @variadic)) @function
(constructor_declaration name: (_) @name parameters: (_) @params body: (_) @body) @constructor
(constructor_declaration name: (_) @name parameters: (_ ["params" (parameter "=")] @variadic)) @constructor
(local_function_statement name: (_) @name) @function
(property_declaration type: (_) @typed name: (_) @name) @value
(field_declaration (variable_declaration type: (_) @typed (variable_declarator name: (_) @name))) @value

[(block) (lambda_expression) (for_statement) (foreach_statement) (catch_clause) (using_statement) (accessor_declaration)
 (arrow_expression_clause) (operator_declaration) (indexer_declaration)] @scope
(parameter name: (_) @name) @local
(parameter type: (_) @typed name: (_) @name) @local
(parameter_list name: (_) @name @local)
(implicit_parameter) @name @local
(variable_declaration type: (_) @typed (variable_declarator name: (_) @name) @local)
(variable_declarator name: (_) @name "=" . (_) @init) @local
(foreach_statement type: (_) @typed left: (identifier) @name @local)
(declaration_expression type: (_) @typed name: (_) @name) @local
(declaration_pattern type: (_) @typed name: (_) @name) @local
(catch_declaration type: (_) @typed name: (_) @name) @local
(type_parameter name: (_) @name) @local
(argument name: (_) @skip)
(initializer_expression (assignment_expression left: (identifier) @skip))
(anonymous_object_creation_expression (identifier) @skip . "=")
(member_binding_expression name: (_) @skip)

(using_directive !name [(identifier) (qualified_name)] @of @all) @import
(using_directive "global" @global) @import
(using_directive name: (_) @alias (qualified_name) @of) @import

(identifier) @ref
"this" @self
"base" @super
(qualified_name qualifier: (_) @of name: [(identifier) @name (generic_name (identifier) @name)]) @member
(member_access_expression expression: _ @of name: [(identifier) @name (generic_name (identifier) @name)]) @member
(conditional_access_expression condition: (_) @of (member_binding_expression name: (identifier) @name)) @member
(invocation_expression function: (_) @of arguments: (_) @args) @call
(object_creation_expression type: (_) @of @new arguments: (_) @args) @call
(object_creation_expression type: (_) @of @new !arguments) @call
(generic_name . (identifier) @of) @wrap
(nullable_type type: (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap
(cast_expression type: (_) @of) @wrap
(array_type type: (_) @of) @list
(element_access_expression expression: (_) @of) @element

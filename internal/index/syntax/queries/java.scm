(package_declaration [(identifier) (scoped_identifier)] @package)
(class_declaration name: (_) @name body: (_) @body) @type
(class_declaration name: (_) @name superclass: (superclass (_) @base)) @type
(class_declaration name: (_) @name interfaces: (super_interfaces (type_list (_) @base))) @type
(interface_declaration name: (_) @name body: (_) @body) @interface
(interface_declaration name: (_) @name (extends_interfaces (type_list (_) @base))) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_element_declaration name: (_) @name) @function
(enum_declaration name: (_) @name body: (_) @body) @type
(enum_declaration name: (_) @name interfaces: (super_interfaces (type_list (_) @base))) @type
(record_declaration name: (_) @name body: (_) @body) @type
(record_declaration name: (_) @name interfaces: (super_interfaces (type_list (_) @base))) @type
(enum_constant name: (_) @name) @value
(method_declaration type: (_) @typed name: (_) @name parameters: (_) @params) @function
(method_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name parameters: (_ (spread_parameter) @variadic)) @function
(constructor_declaration name: (_) @name parameters: (_) @params body: (_) @body) @constructor
(constructor_declaration name: (_) @name parameters: (_ (spread_parameter) @variadic)) @constructor
(field_declaration type: (_) @typed declarator: (variable_declarator name: (_) @name)) @value
(constant_declaration type: (_) @typed declarator: (variable_declarator name: (_) @name)) @value

[(block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @scope
(object_creation_expression (class_body) @scope)
(enum_constant body: (_) @scope)
(formal_parameter type: (_) @typed name: (_) @name) @local
(spread_parameter (variable_declarator name: (_) @name)) @local
(catch_formal_parameter name: (_) @name) @local
(local_variable_declaration type: (_) @typed declarator: (variable_declarator name: (_) @name) @local)
(local_variable_declaration declarator: (variable_declarator name: (_) @name value: (_) @init) @local)
(enhanced_for_statement type: (_) @typed name: (_) @name @local)
(resource type: (_) @typed name: (_) @name) @local
(instanceof_expression right: (_) @typed name: (_) @name) @local
(lambda_expression parameters: (identifier) @name @local)
(inferred_parameters (identifier) @name @local)
(type_parameter (type_identifier) @name) @local
(element_value_pair key: (_) @skip)

(import_declaration (scoped_identifier) @of .) @import
(import_declaration [(identifier) (scoped_identifier)] @of (asterisk) @all) @import

(identifier) @ref
(type_identifier) @typeref
(this) @self
(super) @super
(scoped_identifier scope: (_) @of name: (_) @name) @member
(scoped_type_identifier . (_) @of (type_identifier) @name .) @member
(field_access object: (_) @of field: (_) @name) @member
(method_reference . (_) @of (identifier) @skip .) @wrap
(method_invocation object: (_) @of name: (_) @name arguments: (_) @args) @call
(method_invocation !object name: (_) @name arguments: (_) @args) @call
(object_creation_expression type: (_) @of @new arguments: (_) @args) @call
(explicit_constructor_invocation constructor: (_) @of arguments: (_) @args) @call
(generic_type . (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap
(cast_expression type: (_) @of) @wrap
(array_type element: (_) @of) @list
(array_access array: (_) @of) @element

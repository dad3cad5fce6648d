(package_header (identifier) @package)
; A companion object is no scope, so its members are found through its class.
(class_declaration "class" (type_identifier) @name) @type
(class_declaration "class" (type_identifier) @name [(class_body) (enum_class_body)] @body) @type
(class_declaration "class" (type_identifier) @name (delegation_specifier [
  (user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])) @type
(class_declaration "interface" (type_identifier) @name (class_body)? @body) @interface
(class_declaration "interface" (type_identifier) @name (delegation_specifier (user_type) @base)) @interface
(object_declaration (type_identifier) @name (class_body)? @body) @type
(object_declaration (type_identifier) @name (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])) @type
(type_alias (type_identifier) @name (user_type)? @typed) @type
(enum_entry (simple_identifier) @name) @value
(function_declaration (simple_identifier) @name) @function
(function_declaration (simple_identifier) @name (function_body) @body) @function
(function_declaration (simple_identifier) @name [(user_type) (nullable_type)] @typed) @function
(function_declaration [(user_type) (nullable_type)] @owner (simple_identifier) @name) @function
(property_declaration (variable_declaration (simple_identifier) @name)) @value
(property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)] @typed)) @value
(property_declaration (variable_declaration (simple_identifier) @name) [(call_expression) (navigation_expression) (as_expression)] @init) @value
(property_declaration [(user_type) (nullable_type)] @owner (variable_declaration (simple_identifier) @name)) @value
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @field
(class_parameter (binding_pattern_kind) (simple_identifier) @name [(user_type) (nullable_type)] @typed) @field
(source_file (_ (modifiers (visibility_modifier "private"))) @hidden)

[(lambda_literal) (anonymous_function) (anonymous_initializer) (secondary_constructor) (getter) (setter) (for_statement)
 (catch_block) (control_structure_body) (when_expression) (function_type)] @scope
(object_literal (class_body) @scope @anonymous)
(enum_entry (class_body) @scope)
(parameter (simple_identifier) @name) @local
(parameter (simple_identifier) @name [(user_type) (nullable_type)] @typed) @local
(parameter_with_optional_type (simple_identifier) @name) @local
(variable_declaration (simple_identifier) @name) @local
(variable_declaration (simple_identifier) @name (user_type) @typed) @local
(catch_block (simple_identifier) @name @local (user_type) @typed)
(type_parameter (type_identifier) @name) @local
(class_parameter (simple_identifier) @name ":") @local
(value_argument (simple_identifier) @skip "=")
(navigation_suffix (simple_identifier) @skip)
(package_header (identifier (simple_identifier) @skip))

(import_header (identifier) @of .) @import
(import_header (identifier) @of (wildcard_import) @all) @import
(import_header (identifier) @of (import_alias (type_identifier) @alias)) @import
(import_header (identifier) @path @absolute)

(simple_identifier) @ref
(user_type) @path @typename
((this_expression) @self (#eq? @self "this"))
(super_expression) @super
(navigation_expression . (_) @of (navigation_suffix (simple_identifier) @name)) @member
(directly_assignable_expression . (_) @of . (navigation_suffix (simple_identifier) @name) .) @member
(call_expression . (_) @of) @call
(callable_reference . (simple_identifier) @name .) @call
(nullable_type (user_type) @of) @wrap
(parenthesized_expression (_) @of) @wrap
(postfix_expression . (_) @of) @wrap
(as_expression (user_type) @of .) @wrap

(namespace_definition name: (_) @name body: (_) @body) @namespace
(namespace_definition !name) @hidden
(class_specifier name: (_) @name body: (_) @body) @type
(class_specifier name: (_) @name (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)) @type
(struct_specifier name: (_) @name body: (_) @body) @type
(struct_specifier name: (_) @name (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)) @type
(union_specifier name: (_) @name body: (_) @body) @type
(enum_specifier ["class" "struct"] name: (_) @name body: (_) @body) @type
; The values of a plain enum belong to the scope around it.
(enum_specifier name: (_) @name @type body: (_))
(enumerator name: (_) @name) @value
(alias_declaration name: (_) @name type: (_) @typed) @type
(type_definition type: (_) @typed declarator: [(type_identifier) @name (pointer_declarator (type_identifier) @name)] @type)
(preproc_def name: (_) @name) @value
(preproc_function_def name: (_) @name) @value

(function_definition type: (_)? @typed declarator: [
  (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params)
  (pointer_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))
  (reference_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))] body: (_)? @body) @function
(declaration type: (_)? @typed declarator: [
  (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params)
  (pointer_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))
  (reference_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))]) @function
(field_declaration type: (_)? @typed declarator: [
  (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params)
  (pointer_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))
  (reference_declarator (function_declarator declarator: [(identifier) (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name parameters: (_) @params))]) @function
(field_declaration type: (_) @typed declarator: [
  (field_identifier) @name
  (pointer_declarator (field_identifier) @name)
  (reference_declarator (field_identifier) @name)
  (array_declarator declarator: (field_identifier) @name)]) @field
(declaration type: (_) @typed declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (reference_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)]) @value
(declaration type: (_) @typed declarator:
  (init_declarator declarator: [(identifier) @name (pointer_declarator (identifier) @name) (reference_declarator (identifier) @name)] value: (_) @init)) @value
(function_definition (storage_class_specifier "static") declarator: [
  (function_declarator declarator: (identifier))
  (pointer_declarator (function_declarator declarator: (identifier)))]) @hidden
(declaration (storage_class_specifier "static")) @hidden
(declaration (storage_class_specifier "extern") @stub declarator: [(identifier) @name (pointer_declarator (identifier) @name)]) @value

[(compound_statement) (for_statement) (for_range_loop) (lambda_expression) (catch_clause)] @scope
(preproc_params (identifier) @skip)
; The arguments of a macro such as TEST(Suite, Name) { } need not be types.
(function_definition !type declarator: (function_declarator
  declarator: (identifier) parameters: (_ (parameter_declaration type: (type_identifier) @skip !declarator))))
(parameter_declaration type: (_) @typed declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (reference_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)]) @local
(optional_parameter_declaration type: (_) @typed declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (reference_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)]) @local
(for_range_loop type: (_) @typed declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (reference_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)] @local)
(variadic_declarator (identifier) @name) @local
(structured_binding_declarator (identifier) @name @local)
(type_parameter_declaration (type_identifier) @name) @local
(variadic_type_parameter_declaration (type_identifier) @name) @local
(optional_type_parameter_declaration name: (_) @name) @local

(using_declaration "namespace" @all [(identifier) (qualified_identifier)] @of) @import
(using_declaration "using" . (qualified_identifier) @of) @import
(namespace_alias_definition name: (_) @alias (nested_namespace_specifier) @of) @import

(identifier) @ref
(type_identifier) @typeref
[(qualified_identifier) (nested_namespace_specifier)] @path
(this) @self
(field_initializer (field_identifier) @ref)
(field_expression argument: (_) @of "." field: (field_identifier) @name) @member
(field_expression argument: (_) @of "->" @arrow field: (field_identifier) @name) @member
(call_expression function: (_) @of arguments: (_) @args) @call
(new_expression type: (_) @of @new arguments: (_)? @args) @call
(template_type name: (_) @of) @wrap
(template_function name: (_) @of) @wrap
(type_descriptor type: (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap
(pointer_expression argument: (_) @of) @wrap
(cast_expression type: (_) @of) @wrap
; A smart pointer holds one element, which an arrow reaches.
((qualified_identifier name: (template_type name: (_) @_name arguments: (_ . (type_descriptor) @of))) @list (#eq? @_name "unique_ptr"))
((qualified_identifier name: (template_type name: (_) @_name arguments: (_ . (type_descriptor) @of))) @list (#eq? @_name "shared_ptr"))
((call_expression function: (qualified_identifier name: (template_function name: (_) @_name arguments: (_ . (type_descriptor) @of)))) @list
  (#eq? @_name "make_unique"))
((call_expression function: (qualified_identifier name: (template_function name: (_) @_name arguments: (_ . (type_descriptor) @of)))) @list
  (#eq? @_name "make_shared"))

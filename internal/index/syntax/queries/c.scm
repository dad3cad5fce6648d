(function_definition type: (_) @typed declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))] body: (_) @body) @function
(function_definition (storage_class_specifier "static") @private declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @function
(declaration type: (_) @typed declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @function
(declaration type: (_) @typed declarator: [
  (identifier) @name
  (_ declarator: (identifier) @name)
  (_ declarator: (_ declarator: (identifier) @name))
  (_ declarator: (_ declarator: (_ declarator: (identifier) @name)))]) @value
(declaration (storage_class_specifier "static") @private declarator: [
  (identifier) @name
  (_ declarator: (identifier) @name)
  (_ declarator: (_ declarator: (identifier) @name))]) @value
(declaration (storage_class_specifier "extern") @stub declarator: [(identifier) @name (_ declarator: (identifier) @name)]) @value
(struct_specifier name: (_) @name body: (_) @body) @type
(union_specifier name: (_) @name body: (_) @body) @type
(enum_specifier name: (_) @name @type body: (_))
(type_definition type: [(struct_specifier !name body: (_)) (union_specifier !name body: (_))] declarator: (type_identifier) @name) @type
(type_definition type: (_) @typed declarator: [
  (type_identifier) @name
  (pointer_declarator declarator: (type_identifier) @name)
  (function_declarator declarator: (_ (_ declarator: (type_identifier) @name)))] @type)
(field_declaration type: (_) @typed declarator: [
  (field_identifier) @name
  (_ declarator: (field_identifier) @name)
  (_ declarator: (_ declarator: (field_identifier) @name))]) @field
(enumerator name: (_) @name) @value
(preproc_def name: (_) @name) @value
(preproc_function_def name: (_) @name) @value

[(compound_statement) (for_statement)] @scope
(preproc_params (identifier) @skip)
(parameter_declaration type: (_) @typed declarator: [
  (identifier) @name
  (_ declarator: (identifier) @name)
  (_ declarator: (_ declarator: (identifier) @name))
  (function_declarator declarator: (_ (_ declarator: (identifier) @name)))]) @local

(identifier) @ref
(type_identifier) @typeref
(field_expression argument: (_) @of field: (_) @name) @member
(call_expression function: (_) @of) @call
(struct_specifier name: (_) @of) @wrap
(union_specifier name: (_) @of) @wrap
(parenthesized_expression (_) @of) @wrap
(pointer_expression argument: (_) @of) @wrap
(subscript_expression argument: (_) @of) @wrap
(cast_expression type: (type_descriptor type: (_) @of)) @wrap

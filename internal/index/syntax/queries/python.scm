(function_definition name: (_) @name parameters: (_) @params body: (_) @body) @function
(function_definition name: (_) @name return_type: (_) @typed) @function
(class_definition name: (_) @name body: (_) @body) @type
(class_definition name: (_) @name superclasses: (argument_list [(identifier) (attribute) (subscript)] @base)) @type
(assignment left: (identifier) @name) @value
(assignment left: (identifier) @name type: (_) @typed) @value
(assignment left: (identifier) @name right: (_) @init) @value
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name) right: (_) @init (#eq? @_self "self")) @field
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name) type: (_) @typed (#eq? @_self "self")) @field

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(parameters (identifier) @name @local)
(lambda_parameters (identifier) @name @local)
(default_parameter name: (identifier) @name) @local
(typed_parameter . (identifier) @name type: (_) @typed) @local
(typed_default_parameter name: (_) @name type: (_) @typed) @local
(list_splat_pattern (identifier) @name @local)
(dictionary_splat_pattern (identifier) @name @local)
(pattern_list (identifier) @name @local)
(tuple_pattern (identifier) @name @local)
(for_statement left: (identifier) @name @local)
(for_in_clause left: (identifier) @name @local)
(as_pattern_target (identifier) @name @local)
(named_expression name: (_) @name value: (_) @init) @local
(keyword_argument name: (_) @skip)

(import_statement name: (dotted_name . (identifier) @from @alias) @import)
(import_statement name: (aliased_import name: (_) @from alias: (_) @alias) @import)
(import_from_statement module_name: (_) @from name: (dotted_name (identifier) @name) @import)
(import_from_statement module_name: (_) @from name: (aliased_import name: (dotted_name (identifier) @name) alias: (_) @alias) @import)
(import_from_statement module_name: (_) @from (wildcard_import) @all @import)
(dotted_name (identifier) @skip)

(identifier) @ref
((identifier) @self (#eq? @self "self"))
((identifier) @self (#eq? @self "cls"))
(call function: (identifier) @_super (#eq? @_super "super")) @super
(attribute object: (_) @of attribute: (_) @name) @member
(call function: (_) @of) @call
(parenthesized_expression (_) @of) @wrap
(await (_) @of) @wrap
(subscript value: (_) @of) @element
(generic_type . (identifier) @of) @wrap
(binary_operator left: (_) @of right: (none)) @wrap

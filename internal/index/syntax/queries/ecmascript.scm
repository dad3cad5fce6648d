; What JavaScript and TypeScript share.
(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @type
(class_body (method_definition name: (_) @name body: (_) @body) @function)
(variable_declarator name: (identifier) @name) @value
(variable_declarator name: (identifier) @name value: (_) @init) @value
(variable_declarator name: (identifier) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @init) @field
(program (expression_statement (assignment_expression
  left: (member_expression object: [(identifier) @owner (member_expression object: (identifier) @owner)] property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function))
(program (_ (variable_declarator name: (identifier) @owner value: (object (method_definition name: (_) @name body: (_) @body) @function))))
(export_statement "default" @export declaration: (function_declaration name: (_) @name) @function)
(export_statement "default" @export declaration: (class_declaration name: (_) @name) @type)

[(statement_block) (arrow_function) (function_expression) (generator_function) (for_statement) (for_in_statement) (catch_clause)] @scope
(object (method_definition) @scope)
(class (class_body) @scope)
(arrow_function parameter: (_) @name @local)
(catch_clause parameter: (identifier) @name @local)
(for_in_statement left: (identifier) @name @local right: (_) @each)
(function_expression name: (_) @name @local)
(array_pattern (identifier) @name @local)
(rest_pattern (identifier) @name @local)
(assignment_pattern left: (identifier) @name @local)
(pair_pattern value: (identifier) @name @local)
(shorthand_property_identifier_pattern) @name @local

(import_statement (import_clause (identifier) @alias @default @import) source: (_) @from)
(import_statement (import_clause (namespace_import (identifier) @alias) @import) source: (_) @from)
(import_statement (import_clause (named_imports (import_specifier name: (_) @name !alias) @import)) source: (_) @from)
(import_statement (import_clause (named_imports (import_specifier name: (_) @name alias: (_) @alias) @import)) source: (_) @from)
(export_statement (export_clause (export_specifier name: (_) @name !alias) @import) source: (_) @from)
(export_statement (export_clause (export_specifier name: (_) @name alias: (_) @alias) @import) source: (_) @from)
(export_statement (export_clause (export_specifier name: (_) @of alias: (_) @alias) @import) !source)
(export_statement "*" @all source: (_) @from) @import
(export_statement "default" @alias value: (identifier) @of) @import
(variable_declarator name: (identifier) @alias @default
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @from)) (#eq? @_require "require")) @import
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name @import)
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @from)) (#eq? @_require "require"))
(variable_declarator name: (identifier) @alias value: (member_expression
  object: (call_expression function: (identifier) @_require arguments: (arguments . (string) @from)) property: (_) @name) (#eq? @_require "require")) @import
(call_expression function: (identifier) @_require @default arguments: (arguments . (string) @from) (#eq? @_require "require")) @module
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name @import)
  value: (await_expression (call_expression function: (import) arguments: (arguments . (string) @from))))
(await_expression (call_expression function: (import) arguments: (arguments . (string) @from))) @module
(assignment_expression left: (member_expression object: (identifier) @_module property: (_) @alias)
  right: [(identifier) (call_expression)] @of (#eq? @_module "module") (#eq? @alias "exports")) @import
(variable_declarator name: (identifier) @of value: (assignment_expression
  [(member_expression property: (_) @alias) (assignment_expression left: (member_expression property: (_) @alias))]) (#eq? @alias "exports")) @import

[(identifier) (shorthand_property_identifier)] @ref
(this) @self
(super) @super
(member_expression object: (_) @of property: (_) @name) @member
(call_expression function: (_) @of) @call
(new_expression constructor: (_) @of) @call
(parenthesized_expression (_) @of) @wrap
(await_expression (_) @of) @wrap
(subscript_expression object: (_) @of) @element

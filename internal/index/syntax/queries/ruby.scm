(method name: (_) @name @bodiless) @function
(method name: (_) @name parameters: (_) @params) @function
(singleton_method name: (_) @name @bodiless) @function
(singleton_method name: (_) @name parameters: (_) @params) @function
(class name: (_) @name) @type
(class name: (_) @name superclass: (superclass (_) @base)) @type
(class name: (_) @name body: (_ (call method: (identifier) @_include arguments: (_ (_) @base)) (#eq? @_include "include"))) @type
(module name: (_) @name) @type
(module name: (_) @name body: (_ (call method: (identifier) @_include arguments: (_ (_) @base)) (#eq? @_include "include"))) @type
(assignment left: (constant) @name right: (_) @init) @value
(assignment left: (instance_variable) @name right: (_) @init) @field
(call method: (identifier) @_attr arguments: (_ (simple_symbol) @name @value) (#eq? @_attr "attr_reader"))
(call method: (identifier) @_attr arguments: (_ (simple_symbol) @name @value) (#eq? @_attr "attr_accessor"))

[(block) (do_block) (lambda)] @scope
(assignment left: (identifier) @name right: (_) @init) @local
(operator_assignment left: (identifier) @name) @local
(left_assignment_list (identifier) @name @local)
(method_parameters (identifier) @name @local)
(block_parameters (identifier) @name @local)
(lambda_parameters (identifier) @name @local)
(destructured_parameter (identifier) @name @local)
(optional_parameter name: (_) @name) @local
(keyword_parameter name: (_) @name) @local
(splat_parameter name: (_) @name) @local
(hash_splat_parameter name: (_) @name) @local
(block_parameter name: (_) @name) @local
(exception_variable (identifier) @name @local)
(for pattern: (identifier) @name @local)

[(identifier) (constant) (instance_variable)] @ref
(self) @self
(scope_resolution scope: (_) @of name: (_) @name) @member
(scope_resolution !scope name: (_) @skip)
(call receiver: (_) @of method: (_) @name) @call
(call !receiver method: (identifier) @name) @call

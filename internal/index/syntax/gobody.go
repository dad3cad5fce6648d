package syntax

import (
	"go/ast"
	"go/token"
	"slices"
)

// This file follows Go's statements and expressions, to know what each local holds.

func (g *goFile) bind(e ast.Expr, node int32) {
	if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
		g.locals = append(g.locals, local{id.Name, node})
	}
}

func (g *goFile) local(name string) (node int32, ok bool) {
	for _, l := range slices.Backward(g.locals) {
		if l.name == name {
			return l.node, true
		}
	}
	return 0, false
}

// values returns a node for each name of a var or const.
func (g *goFile) values(s *ast.ValueSpec) []int32 {
	nodes := g.assigned(len(s.Names), s.Values)
	if s.Type != nil {
		return slices.Repeat([]int32{g.expression(s.Type)}, len(s.Names))
	}
	return nodes
}

// assigned returns a node for each of the names that the values are assigned to.
func (g *goFile) assigned(names int, values []ast.Expr) []int32 {
	nodes := make([]int32, max(names, len(values)))
	for i, value := range values {
		if call, ok := value.(*ast.CallExpr); ok && len(values) == 1 && names > 1 {
			callee := g.callee(call)
			for j := range nodes {
				nodes[j] = g.node(Node{Op: Result, Name: int32(j), Of: callee})
			}
			break
		}
		nodes[i] = g.expression(value)
	}
	return nodes
}

// block reads statements in the present scope.
func (g *goFile) block(list ...ast.Stmt) {
	start := len(g.locals)
	for _, s := range list {
		switch s := s.(type) {
		case nil:
		case *ast.AssignStmt:
			g.assignment(s, start)
		case *ast.DeclStmt:
			g.localDeclarations(s.Decl.(*ast.GenDecl))
		case *ast.LabeledStmt:
			g.block(s.Stmt)
		default:
			g.statement(s)
		}
	}
}

func (g *goFile) assignment(s *ast.AssignStmt, scopeStart int) {
	nodes := g.assigned(len(s.Lhs), s.Rhs)
	for i, target := range s.Lhs {
		id, isName := target.(*ast.Ident)
		if s.Tok != token.DEFINE || !isName {
			g.expression(target)
			continue
		}
		// With several names, := only assigns to those that the scope has already.
		sameName := func(l local) bool { return l.name == id.Name }
		if len(s.Lhs) == 1 || !slices.ContainsFunc(g.locals[scopeStart:], sameName) {
			g.bind(id, nodes[i])
		}
	}
}

func (g *goFile) localDeclarations(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			g.bind(s.Name, 0)
			g.expression(s.Type)
		case *ast.ValueSpec:
			for i, node := range g.values(s)[:len(s.Names)] {
				g.bind(s.Names[i], node)
			}
		}
	}
}

// statement reads a statement that binds nothing outside itself.
func (g *goFile) statement(s ast.Stmt) {
	outer := len(g.locals)
	switch s := s.(type) {
	case *ast.BlockStmt:
		g.block(s.List...)
	case *ast.IfStmt:
		g.block(s.Init)
		g.expression(s.Cond)
		g.block(s.Body, s.Else)
	case *ast.ForStmt:
		g.block(s.Init, s.Post)
		g.expression(s.Cond)
		g.block(s.Body)
	case *ast.RangeStmt:
		over := g.expression(s.X)
		if s.Tok == token.DEFINE {
			g.bind(s.Key, g.node(Node{Op: Key, Of: over}))
			g.bind(s.Value, g.node(Node{Op: Element, Of: over}))
		}
		g.block(s.Body)
	case *ast.SwitchStmt:
		g.block(s.Init)
		g.expression(s.Tag)
		g.block(s.Body)
	case *ast.TypeSwitchStmt:
		g.typeSwitch(s)
	case *ast.CaseClause:
		g.expressions(s.List...)
		g.block(s.Body...)
	case *ast.SelectStmt:
		g.block(s.Body)
	case *ast.CommClause:
		g.block(s.Comm)
		g.block(s.Body...)
	case *ast.BranchStmt:
	default:
		ast.Inspect(s, func(n ast.Node) bool {
			e, ok := n.(ast.Expr)
			g.expression(e)
			return !ok
		})
	}
	g.locals = g.locals[:outer]
}

func (g *goFile) typeSwitch(s *ast.TypeSwitchStmt) {
	g.block(s.Init, s.Assign)
	for _, clause := range s.Body.List {
		outer := len(g.locals)
		if c, ok := clause.(*ast.CaseClause); ok {
			assign, binds := s.Assign.(*ast.AssignStmt)
			node := g.expressions(c.List...)
			if binds && len(c.List) == 1 {
				g.bind(assign.Lhs[0], node)
			}
			g.block(c.Body...)
		}
		g.locals = g.locals[:outer]
	}
}

// expressions records the references in each expression, and returns the node of the first.
func (g *goFile) expressions(list ...ast.Expr) (first int32) {
	for i, e := range list {
		node := g.expression(e)
		if i == 0 {
			first = node
		}
	}
	return first
}

// expression records the references in a value or a type, and returns its node.
func (g *goFile) expression(e ast.Expr) int32 {
	switch e := e.(type) {
	case *ast.Ident:
		return g.identifier(e)
	case *ast.SelectorExpr:
		return g.member(g.expression(e.X), e.Sel)
	case *ast.CallExpr:
		return g.call(e)
	case *ast.CompositeLit:
		return g.literal(e, 0)
	case *ast.ParenExpr:
		return g.expression(e.X)
	case *ast.StarExpr:
		return g.expression(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return g.node(Node{Op: Element, Of: g.expression(e.X)})
		}
		return g.expression(e.X)
	case *ast.BinaryExpr:
		left := g.expressions(e.X, e.Y)
		isArithmetic := e.Op.Precedence() > token.EQL.Precedence()
		if isArithmetic {
			return left
		}
	case *ast.IndexExpr:
		return g.node(Node{Op: Element, Of: g.expressions(e.X, e.Index)})
	case *ast.IndexListExpr:
		g.expressions(e.Indices...)
		return g.expression(e.X)
	case *ast.SliceExpr:
		return g.expressions(e.X, e.Low, e.High, e.Max)
	case *ast.TypeAssertExpr:
		if e.Type == nil {
			return g.expression(e.X)
		}
		return g.expressions(e.Type, e.X)
	case *ast.ArrayType:
		return g.node(Node{Op: List, Of: g.expressions(e.Elt, e.Len)})
	case *ast.Ellipsis:
		return g.node(Node{Op: List, Of: g.expression(e.Elt)})
	case *ast.MapType:
		return g.node(Node{Op: List, Name: g.expression(e.Key), Of: g.expression(e.Value)})
	case *ast.ChanType: // ranging over one gives its elements in the key's place
		element := g.expression(e.Value)
		return g.node(Node{Op: List, Name: element, Of: element})
	case *ast.FuncType:
		return g.lambda(e, nil)
	case *ast.FuncLit:
		return g.lambda(e.Type, e.Body)
	case *ast.StructType:
		g.fields(e.Fields)
	case *ast.InterfaceType:
		g.fields(e.Methods)
	}
	return 0
}

func (g *goFile) identifier(id *ast.Ident) int32 {
	if node, ok := g.local(id.Name); ok {
		return node
	}
	if node, ok := g.imports[id.Name]; ok {
		return node
	}
	switch id.Name { // too common to be worth storing, and never redefined in practice
	case "_", "nil", "true", "false", "string", "int", "bool", "byte", "error":
		return 0
	}
	return g.addRef(g.line(id.Pos()), g.node(Node{Op: Free, Name: g.name(id.Name)}))
}

func (g *goFile) member(of int32, id *ast.Ident) int32 {
	if of == 0 {
		return 0
	}
	return g.addRef(g.line(id.Pos()), g.node(Node{Op: Member, Name: g.name(id.Name), Of: of}))
}

func (g *goFile) callee(call *ast.CallExpr) int32 {
	callee := g.expression(call.Fun)
	g.expressions(call.Args...)
	return callee
}

func (g *goFile) call(call *ast.CallExpr) int32 {
	if id, ok := call.Fun.(*ast.Ident); ok && (id.Name == "new" || id.Name == "make" || id.Name == "append") {
		return g.expressions(call.Args...)
	}
	return g.node(Node{Op: Result, Of: g.callee(call)})
}

func (g *goFile) lambda(t *ast.FuncType, body *ast.BlockStmt) int32 {
	outer := len(g.locals)
	results := append(g.signature(t), 0) // with no result, the first is unknown
	if body != nil {
		g.statement(body)
	}
	g.locals = g.locals[:outer]
	return g.node(Node{Op: Lambda, Of: results[0]})
}

// literal reads a composite literal. elided is its type if none is written.
func (g *goFile) literal(e *ast.CompositeLit, elided int32) int32 {
	kind := elided
	if e.Type != nil {
		kind = g.expression(e.Type)
	}
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if field, ok := pair.Key.(*ast.Ident); ok && g.Nodes[kind].Op != List {
				g.member(kind, field)
			} else {
				g.expression(pair.Key)
			}
			element = pair.Value
		}
		if inner, ok := element.(*ast.CompositeLit); ok {
			g.literal(inner, g.node(Node{Op: Element, Of: kind}))
		} else {
			g.expression(element)
		}
	}
	return kind
}

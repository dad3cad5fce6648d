package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Go is read with go/parser, which is exact and needs no cgo.
func golang() *Language {
	return &Language{
		Extensions: []string{".go"}, Family: "go", Closed: true, Builtins: types.Universe.Names(),
		parse: parserFuncs{facts: parseGo, errors: countGoErrors},
		Home: func(file, declared string) string {
			if strings.HasSuffix(declared, "_test") {
				return path.Dir(file) + " test"
			}
			return path.Dir(file)
		},
		Locate: func(repo Layout, _, _, spec string) ([]string, bool) {
			modules := repo.Packages("go.mod")
			for prefix := spec; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
				if dir, ok := modules[prefix]; ok {
					// A folder of the same name may be another module's, in another repository.
					return []string{path.Join(dir, spec[len(prefix):])}, true
				}
			}
			if dir, ok := modules["std"]; ok {
				return []string{path.Join(dir, spec)}, false
			}
			return nil, false
		},
	}
}

// A goFile collects the facts of one Go file.
type goFile struct {
	*builder
	source  []byte
	file    *token.File
	imports map[string]int32
	locals  []local // innermost last
}

type local struct {
	name string
	node int32
}

func parseGo(source []byte) *Facts {
	set := token.NewFileSet()
	tree, err := parser.ParseFile(set, "", source, parser.SkipObjectResolution)
	g := &goFile{builder: newBuilder(), source: source, file: set.File(tree.FileStart), imports: map[string]int32{}}
	g.Package = tree.Name.Name
	g.Partial = err != nil
	for _, spec := range tree.Imports {
		g.addImport(spec)
	}
	for _, decl := range tree.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			g.function(d)
		case *ast.GenDecl:
			g.declarations(d)
		}
		g.locals = g.locals[:0]
	}
	return &g.Facts
}

// importDecoration matches the parts of an import path that a package's name usually lacks.
var importDecoration = regexp.MustCompile(`^go-|[/.]v\d+$|[.-]go$`)

func (g *goFile) addImport(spec *ast.ImportSpec) {
	from, _ := strconv.Unquote(spec.Path.Value)
	node := g.node(Node{Op: Module, Name: g.name(from)})
	switch {
	case spec.Name == nil:
		g.imports[path.Base(from)] = node
		plainBase := path.Base(importDecoration.ReplaceAllString(from, ""))
		g.imports[importDecoration.ReplaceAllString(plainBase, "")] = node
	case spec.Name.Name == ".":
		g.Imports = append(g.Imports, Import{Node: node})
	default:
		g.imports[spec.Name.Name] = node
	}
}

// line ignores //line directives, which would point into another file.
func (g *goFile) line(pos token.Pos) int { return g.file.PositionFor(pos, false).Line }

func (g *goFile) define(d Def, name string, whole ast.Node, signatureEnd token.Pos) {
	if name == "_" || strings.HasSuffix(name, "._") {
		return
	}
	d.Name = g.name(name)
	d.Start = int32(g.line(whole.Pos()))
	d.End = int32(g.line(whole.End()))
	d.From = int32(g.file.Offset(whole.Pos()))
	d.To = int32(g.file.Offset(max(signatureEnd, whole.Pos())))
	d.Sum = signatureSum(g.source[d.From:d.To])
	g.Defs = append(g.Defs, d)
}

func (g *goFile) function(d *ast.FuncDecl) {
	name := d.Name.Name
	if d.Recv != nil && len(d.Recv.List) > 0 {
		name = qualify(g.receiver(d.Recv.List[0].Type), name)
		g.parameters(d.Recv)
	}
	def := Def{Kind: Function, Types: g.signature(d.Type), Shape: shape(d.Type), Stub: d.Body == nil, Private: name == "init"}
	g.define(def, name, d, d.Type.End())
	if d.Body != nil {
		g.statement(d.Body)
	}
}

// receiver names a method's type, and binds the type parameters written with it.
func (g *goFile) receiver(e ast.Expr) (name string) {
	ast.Inspect(e, func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if ok && name == "" {
			name = id.Name
		} else if ok {
			g.bind(id, 0)
		}
		return true
	})
	return name
}

// signature binds a function's parameters, and returns its results.
func (g *goFile) signature(t *ast.FuncType) []int32 {
	g.typeParameters(t.TypeParams)
	// A parameter may have the name of a type that a later one uses.
	params := g.fields(t.Params)
	results := g.fields(t.Results)
	g.locals = append(g.locals, params...)
	g.locals = append(g.locals, results...)
	var nodes []int32
	for _, result := range results {
		nodes = append(nodes, result.node)
	}
	return nodes
}

func (g *goFile) parameters(list *ast.FieldList) { g.locals = append(g.locals, g.fields(list)...) }

func (g *goFile) typeParameters(list *ast.FieldList) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		for _, name := range field.Names {
			g.bind(name, 0)
		}
	}
	g.parameters(list) // a constraint's methods can be called on its parameter
}

func (g *goFile) fields(list *ast.FieldList) (all []local) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		node := g.expression(field.Type)
		if len(field.Names) == 0 {
			all = append(all, local{"", node})
		}
		for _, name := range field.Names {
			all = append(all, local{name.Name, node})
		}
	}
	return all
}

var packageQualifier = regexp.MustCompile(`\b\w+\.\b`)

// shape returns a checksum of a function's parameter and result types, without their packages.
func shape(t *ast.FuncType) uint32 {
	var b strings.Builder
	for _, list := range []*ast.FieldList{t.Params, t.Results} {
		if list != nil {
			for _, field := range list.List {
				b.WriteString(strings.Repeat(types.ExprString(field.Type)+",", max(len(field.Names), 1)))
			}
		}
		b.WriteByte(';')
	}
	text := b.String()
	if strings.Contains(text, ".") {
		text = packageQualifier.ReplaceAllString(text, "")
	}
	return signatureSum([]byte(text))
}

func (g *goFile) declarations(d *ast.GenDecl) {
	var nodes []int32 // a constant with no value repeats the one before it
	for _, spec := range d.Specs {
		var whole ast.Node = spec
		if !d.Lparen.IsValid() {
			whole = d
		}
		switch s := spec.(type) {
		case *ast.TypeSpec:
			g.namedType(s, whole)
			g.locals = g.locals[:0]
		case *ast.ValueSpec:
			if s.Type != nil || len(s.Values) > 0 || len(nodes) != len(s.Names) {
				nodes = g.values(s)
			}
			end := min(whole.End(), g.lineEnd(whole.Pos()))
			for i, name := range s.Names {
				g.define(Def{Kind: Value, Types: []int32{nodes[i]}}, name.Name, whole, end)
			}
		}
	}
}

func (g *goFile) lineEnd(pos token.Pos) token.Pos {
	if line := g.line(pos); line > 0 && line < g.file.LineCount() {
		return g.file.LineStart(line+1) - 1
	}
	return token.Pos(g.file.Base() + g.file.Size())
}

func (g *goFile) namedType(s *ast.TypeSpec, whole ast.Node) {
	g.typeParameters(s.TypeParams)
	d := Def{Kind: Type}
	members := &ast.FieldList{}
	end := s.End()
	switch t := s.Type.(type) {
	case *ast.StructType:
		members = t.Fields
		end = t.Fields.Opening
	case *ast.InterfaceType:
		d.Kind = Interface
		members = t.Methods
		end = t.Methods.Opening
	default:
		d.Types = []int32{g.expression(t)}
	}
	for _, field := range members.List {
		member := Def{Kind: Value}
		outer := len(g.locals)
		if method, ok := field.Type.(*ast.FuncType); ok && d.Kind == Interface {
			member = Def{Kind: Function, Types: g.signature(method), Shape: shape(method), Stub: true}
		} else {
			member.Types = []int32{g.expression(field.Type)}
		}
		g.locals = g.locals[:outer]
		for _, name := range field.Names {
			g.define(member, qualify(s.Name.Name, name.Name), field, field.Type.End())
		}
		if len(field.Names) > 0 || len(member.Types) == 0 {
			continue
		}
		// An embedded type is a base, and in a struct it is also a field with the type's name.
		d.Bases = append(d.Bases, member.Types[0])
		n := g.Nodes[member.Types[0]]
		if d.Kind == Type && (n.Op == Free || n.Op == Member) {
			g.define(member, qualify(s.Name.Name, g.Names[n.Name]), field, field.Type.End())
		}
	}
	g.define(d, s.Name.Name, whole, end)
}

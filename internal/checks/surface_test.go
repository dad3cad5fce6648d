package checks

import (
	"flag"
	"fmt"
	"go/ast"
	"go/types"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/tools/go/packages"
	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/internal/app/cli"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

var update = flag.Bool("update", false, "add what is new to surface.txt")

// surface.txt lists what programs may rely on. -update adds lines, and never takes one away.
func TestTheSurfaceIsAsListed(t *testing.T) {
	all := loadPackages(t)
	now := slices.Concat(goSurface(all), jsonSurface(t, all), commands(t, "lensgate"), tools(t),
		keys(t, "action input", "action.yml", "inputs"), keys(t, "action output", "action.yml", "outputs"),
		keys(t, "template parameter", "template.yaml", "Parameters"), keys(t, "config", "docs/config.schema.json", "properties"))
	data, _ := os.ReadFile("surface.txt")
	listed := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if *update {
		listed = slices.Compact(slices.Sorted(slices.Values(append(listed, now...))))
		if err := os.WriteFile("surface.txt", []byte(strings.Join(listed, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range listed {
		if !slices.Contains(now, line) {
			t.Errorf("gone, which breaks programs that use it: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(listed, line) {
			t.Errorf("new; if it is to be kept for good, run this test with -update: %s", line)
		}
	}
}

func loadPackages(t *testing.T) []*packages.Package {
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	all, err := packages.Load(&packages.Config{Mode: mode, Dir: "../.."}, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatal(err)
	}
	return all
}

// isPublic reports whether another module can import one of our packages.
func isPublic(pkg *types.Package) bool {
	name, ours := strings.CutPrefix(pkg.Path()+"/", module)
	return ours && strings.Count(name, "/") <= 1
}

// goSurface lists the public packages' declarations.
func goSurface(all []*packages.Package) (lines []string) {
	for _, pkg := range all {
		if isPublic(pkg.Types) {
			lines = append(lines, declarations(pkg.Types)...)
		}
	}
	return lines
}

func declarations(pkg *types.Package) (lines []string) {
	short := func(p *types.Package) string { return p.Name() }
	for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !ast.IsExported(name) }) {
		object := pkg.Scope().Lookup(name)
		line := "go " + types.ObjectString(object, short)
		if _, isType := object.(*types.TypeName); isType {
			if fields, ok := object.Type().Underlying().(*types.Struct); ok {
				line = fmt.Sprintf("go type %s.%s struct", pkg.Name(), name)
				for field := range fields.Fields() {
					if field.Exported() {
						lines = append(lines, fmt.Sprint(line, " ", field.Name(), " ", types.TypeString(field.Type(), short)))
					}
				}
			}
			for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
				if method.Obj().Exported() {
					lines = append(lines, "go "+types.ObjectString(method.Obj(), short))
				}
			}
		} else if constant, ok := object.(*types.Const); ok {
			line += " = " + constant.Val().String()
		}
		lines = append(lines, line)
	}
	return lines
}

func commands(t *testing.T, command string) []string {
	var help strings.Builder
	cli.Run(t.Context(), append(strings.Fields(command)[1:], "--help"), nil, nil, &help, io.Discard)
	own, _, _ := strings.Cut(help.String(), "Global Flags:")
	rest, flags, _ := strings.Cut(own, "\nFlags:")
	_, usage, _ := strings.Cut(rest, "Usage:")
	// After the usage come the commands, under one heading or several.
	_, below, _ := strings.Cut(usage, "\n\n")
	lines := []string{"command " + command}
	for _, m := range regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)`).FindAllStringSubmatch(flags, -1) {
		if !strings.HasSuffix(m[1], "--help") {
			lines = append(lines, "command "+command+" "+m[1])
		}
	}
	for _, m := range regexp.MustCompile(`(?m)^  ([\w-]+) +[A-Z]`).FindAllStringSubmatch(below, -1) {
		lines = append(lines, commands(t, command+" "+m[1])...)
	}
	return lines
}

func tools(t *testing.T) (lines []string) {
	repo := gittest.New(t)
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	go func() {
		cli.Run(t.Context(), []string{"-C", repo.Dir, "mcp"}, repo.Env, stdin, stdout, io.Discard)
		_ = stdout.Close()
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, "mcp "+tool.Name)
		lines = append(lines, names("mcp "+tool.Name, tool.InputSchema.(map[string]any)["properties"])...)
	}
	return lines
}

func keys(t *testing.T, kind, file, section string) []string {
	var document map[string]any
	data, _ := os.ReadFile("../../" + file)
	if err := yaml.Unmarshal(data, &document); err != nil {
		t.Fatal(err)
	}
	return names(kind, document[section])
}

// names lists an object's members, and those of any that is a schema.
func names(prefix string, object any) (lines []string) {
	members, _ := object.(map[string]any)
	for name := range maps.Keys(members) {
		member, _ := members[name].(map[string]any)
		lines = append(append(lines, prefix+" "+name), names(prefix+" "+name, member["properties"])...)
	}
	return lines
}

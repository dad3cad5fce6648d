package insight

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestCommentsAreToldFromCode(t *testing.T) {
	for _, c := range [][3]string{
		{"a.go", "a() // b\n// c\nd(\"//\") /* e */ f", "a()||d(\"//\")  f"},
		{"a.c", "/* a\n b */ c\n#define D\n*p = 1;", "| c|#define D|*p = 1;"},
		{"a.go", "glob := `\nsrc/*\n`\nrun()", "glob := `|src|`|run()"},
		{"a.py", "def f():\n  \"\"\"Doc\n  more\"\"\"\n  g('#') # h", "def f():|||  g('#')"},
		{"a.py", "q = '''\n# kept\n'''\nrun()", "q = '''|# kept|'''|run()"},
		{"a.py", "run(\n  '''\n  WHERE a\n  '''\n)", "run(|  '''|  WHERE a|  '''|)"},
		{"a.sql", "a - 1 -- b\r\n", "a - 1"},
	} {
		assert.Equal(t, c[1], strings.Join(newSource(c[0], c[1]).withoutComments, "|"), c[2])
	}
}

func TestTheBlockIsTheLargestThatIsShortEnough(t *testing.T) {
	src := newSource("a.dart", "class A {\n  f()\n  {\n    if (x) {\n      y;\n    } else {\n      z;\n    }\n  }\n\n  g() {}\n}\nclass B {}\n")
	for longest, want := range map[int]string{20: "1 12", 10: "2 9", 6: "4 8", 2: "7 7"} {
		assert.Equal(t, fmt.Sprint("at most ", longest), fmt.Sprint(src.indentedBlock(7, longest)), want)
	}
}

func TestCounterpartsAreWholeWords(t *testing.T) {
	for name, want := range map[string]string{"OpenFile": "[CloseFile]", "uv_tcp_stop": "[uv_tcp_start]", "opener": "[]", "target": "[]"} {
		assert.Equal(t, name, fmt.Sprint(counterparts(name)), want)
	}
}

func FuzzSource(f *testing.F) {
	seeded.Corpus(f, "def f():\n  '''doc\n  '''\n  a.b = \"c\\\"\" # d\n", "int f() {\n  /* a\n */ p->q++; // r\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{"a.py", "a.c"} {
			src := newSource(path, text)
			for n := 1; n <= len(src.lines); n++ {
				if first, last := src.indentedBlock(n, 10); first < 1 || first > n || last < n || last > len(src.lines) {
					t.Fatalf("line %d is in the block %d-%d", n, first, last)
				}
				for m := range mentions(src.code(n)) {
					assert.Equal(t, "a mention", m.before+m.word+m.after, src.code(n))
				}
			}
		}
	})
}

package syntax

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// functions has, for each language, a function named f with one call in its body.
var functions = map[string]string{
	"a.go":    "func f() {\n\tg(1)\n}\n",
	"a.py":    "def f():\n    g(1)\n",
	"a.js":    "function f() {\n  g(1);\n}\n",
	"a.ts":    "function f(): void {\n  g(1);\n}\n",
	"a.tsx":   "function f() {\n  return <p>{g(1)}</p>;\n}\n",
	"a.java":  "class A {\n  void f() {\n    g(1);\n  }\n}\n",
	"a.rs":    "fn f() {\n    g(1);\n}\n",
	"a.c":     "void f(void) {\n  g(1);\n}\n",
	"a.h":     "class A {\n  void f() {\n    g(1);\n  }\n};\n",
	"a.cpp":   "void A::f() {\n  g(1);\n}\n",
	"a.php":   "function f() {\n  g(1);\n}\n",
	"a.kt":    "fun f() {\n  g(1)\n}\n",
	"a.swift": "func f() {\n  g(1)\n}\n",
	"a.rb":    "def f\n  g(1)\nend\n",
	"a.cs":    "class A {\n  void f() {\n    g(1);\n  }\n}\n",
}

func TestAnEditParsesUnlessItAddsASyntaxError(t *testing.T) {
	for file, function := range functions {
		t.Run(file, func(t *testing.T) {
			head := map[string]string{"a.go": "package a\n", "a.php": "<?php\n"}[file]
			parses := func(before, after string) bool { return Parses(file, []byte(head+before), []byte(head+after)) }
			edited := strings.Replace(function, "g(1)", "g(2)", 1)
			broken := strings.Replace(function, "g(1)", "g(1", 1)
			assert.Equal(t, "a sound edit", parses(function, edited), true)
			assert.Equal(t, "a sound edit with CRLF", parses(function, strings.ReplaceAll(edited, "\n", "\r\n")), true)
			assert.Equal(t, "a sound edit with a BOM", Parses(file, []byte(head+function), []byte("\ufeff"+head+edited)), true)
			assert.Equal(t, "a lost bracket", parses(function, broken), For(file) == nil)
			assert.Equal(t, "a sound edit beside an old error", parses(function+broken, edited+broken), true)
			assert.Equal(t, "a repair", parses(broken, function), true)
		})
	}
}

func TestASecondSyntaxErrorDoesNotHideBehindTheFirst(t *testing.T) {
	for file, text := range map[string]string{"a.go": "package a\nvar x = f(1, =)\nvar y = g(1)\n", "a.js": "f(1, =);\nlet z;\ng(1);\n"} {
		worse := strings.Replace(text, "g(1)", "g(1, =)", 1)
		assert.Equal(t, file, Parses(file, []byte(text), []byte(worse)), For(file) == nil)
	}
}

func TestAnyEditParsesInALanguageThatIsNotIndexed(t *testing.T) {
	assert.Equal(t, "parses", Parses("notes.txt", []byte("a"), []byte("}{")), true)
}

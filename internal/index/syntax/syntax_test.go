package syntax

import (
	"reflect"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestEveryQueryCompiles(t *testing.T) {
	for _, l := range languages() {
		t.Run(l.Extensions[0], func(t *testing.T) {
			defer func() {
				if r := recover(); r != nil {
					t.Error(r)
				}
			}()
			assert.Equal(t, "the problem of an empty file", l.Read(nil).Problem, map[string]string{".go": unparseable}[l.Extensions[0]])
		})
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for want, source := range map[string]string{
		"over 1 MB":      "package a\n" + strings.Repeat("var x = 1\n", LargestFile/10),
		"minified":       "package a;" + strings.Repeat("var x=1;", 1000),
		"not UTF-8 text": "p\x00a\x00",
		unparseable:      "}{ ) (",
		"":               "package a\nfunc Kept() {}\nfunc ( {",
	} {
		assert.Equal(t, "problem", For("a.go").Read([]byte(source)).Problem, want)
	}
}

func FuzzFactsSurvivePacking(f *testing.F) {
	seeded.Corpus(f,
		"package a\nimport . \"b\"\ntype T[P any] struct{ b.U; x, y map[K][]V }\nfunc (t *T[P]) M(a ...int) (r error) { for k, v := range t.x { k.A(v[0].B) }; return }",
		"class A(B):\n  def m(self, x: C):\n    self.y = x.z()\nfrom . import *",
		"use a::{b::{c, self}, d as e}; impl T for U { fn m(&self) { let x = Self::n(); x.y() } }",
		"namespace a { class X_API B : c::D<E> { B(int = 1); }; int B<T>::operator<(F& f) { return ::g::h(f->i); } }",
		"<?php namespace A; use B\\{C as D}; class E extends \\F\\G { function h(D $i) { $i->j(self::K); } }",
		"package a\nimport b.c.*\nclass D(val e: F<G>) : H() {\n}\nfun I<J>?.k() = l.m { n -> n }",
		"extension A.B: C { private func d(e f: [G]) -> H? { if let i = f { i.j() } } }",
		"import a, {b as c} from './d'; export default class E extends F { m() { this.g = new a(c) } }",
	)
	f.Fuzz(func(t *testing.T, source string) {
		for _, l := range languages() {
			facts := l.Read([]byte(source))
			if again := facts.Pack().Facts(); again.Pack() != facts.Pack() || !reflect.DeepEqual(again.Names, facts.Names) {
				t.Errorf("%s: the facts changed", l.Family)
			}
		}
	})
}

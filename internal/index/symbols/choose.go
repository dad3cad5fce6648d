package symbols

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// choose picks, from the definitions of one name, those that a use can mean.
func (f *File) choose(all []Symbol, n syntax.Node) thing {
	if len(all) == 0 {
		return thing{}
	}
	all = slices.Clone(all)
	drop := func(unwanted func(Symbol) bool) { all = slices.DeleteFunc(all, unwanted) }
	prefer := func(wanted func(Symbol) bool) {
		if slices.ContainsFunc(all, wanted) {
			drop(func(s Symbol) bool { return !wanted(s) })
		}
	}
	drop(func(s Symbol) bool {
		wrongKind := f.lang.Overloads && !s.isType() && (n.Type || (s.Kind == syntax.Function) != (n.Called > 0) && s.Kind == syntax.Function)
		return s.extension() || s.local() && s.File != f || wrongKind || f.cannotSee(s)
	})
	prefer(func(s Symbol) bool { return s.local() })
	prefer(func(s Symbol) bool { return n.Type && s.isType() })
	if !f.lang.Closed {
		prefer(func(s Symbol) bool { return (s.Kind == syntax.Function) == (n.Called > 0) })
	}
	if f.lang.Overloads && len(all) > 1 && all[0].Kind == syntax.Function {
		if drop(func(s Symbol) bool { return s.Params >= 0 && s.Params != int32(n.Called)-1 }); !f.isOneFunction(all) {
			return thing{symbols: []Symbol{}} // it is here, so the search ends, but which one is a guess
		}
	}
	if first := slices.IndexFunc(all, func(s Symbol) bool { return !s.Stub }); f.lang.Unique && first >= 0 && all[first].Kind != syntax.Namespace &&
		slices.ContainsFunc(all, func(s Symbol) bool { return !s.Stub && s.File != all[first].File }) {
		drop(func(s Symbol) bool { return s.File != f })
		if len(all) == 0 && f.lang.Overloads {
			return thing{symbols: []Symbol{}}
		}
	}
	if len(all) == 0 {
		return thing{}
	}
	return thing{symbols: all}
}

// cannotSee keeps what tests define from the other code, where a whole project is one space.
func (f *File) cannotSee(s Symbol) bool {
	return f.lang.Unique && f.lang.Overloads && s.File != f && s.File.isTest && !f.isTest
}

// isOneFunction reports whether definitions are a single function, with or without its prototype.
func (f *File) isOneFunction(all []Symbol) bool {
	return len(all) == 1 || f.lang.Unique && len(all) == 2 && all[0].Stub != all[1].Stub
}

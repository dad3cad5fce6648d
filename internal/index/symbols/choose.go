package symbols

import (
	"slices"

	"github.com/lensgate/lensgate/internal/index/syntax"
)

// choose picks, from the definitions of one name, those that a use can mean.
func (f *File) choose(all []Symbol, n syntax.Node) meaning {
	if len(all) == 0 {
		return meaning{}
	}
	all = slices.Clone(all)
	drop := func(unwanted func(Symbol) bool) { all = slices.DeleteFunc(all, unwanted) }
	prefer := func(wanted func(Symbol) bool) {
		if slices.ContainsFunc(all, wanted) {
			drop(func(s Symbol) bool { return !wanted(s) })
		}
	}
	drop(func(s Symbol) bool {
		isUncalledFunction := s.Kind == syntax.Function && n.Called == 0
		wrongKind := f.lang.Overloads && !s.isType() && (n.Type || isUncalledFunction)
		isPrivateElsewhere := s.isFilePrivate() && s.File != f
		return s.isExtension() || isPrivateElsewhere || wrongKind || f.cannotSee(s)
	})
	prefer(func(s Symbol) bool { return s.isFilePrivate() })
	prefer(func(s Symbol) bool { return n.Type && s.isType() })
	if !f.lang.Closed {
		prefer(func(s Symbol) bool { return (s.Kind == syntax.Function) == (n.Called > 0) })
	}
	if f.lang.Overloads && len(all) > 1 && all[0].Kind == syntax.Function {
		drop(func(s Symbol) bool { return s.cannotTakeArguments(n) })
		if !f.isOneFunction(all) {
			return ambiguous()
		}
	}
	if f.lang.Unique && isDefinedInSeveralFiles(all) {
		drop(func(s Symbol) bool { return s.File != f })
		if len(all) == 0 && f.lang.Overloads {
			return ambiguous()
		}
	}
	if len(all) == 0 {
		return meaning{}
	}
	return meaning{symbols: all}
}

// ambiguous is the meaning of a name that is defined here, so that the search for it ends, when it
// would be a guess to say which definition is meant. It counts as found, and links to nothing.
func ambiguous() meaning { return meaning{symbols: []Symbol{}} }

// cannotTakeArguments reports whether a function has a fixed number of parameters that a call does not match.
func (s Symbol) cannotTakeArguments(call syntax.Node) bool {
	return s.Params >= 0 && s.Params != int32(call.Called)-1
}

// isDefinedInSeveralFiles reports whether more than one file gives a name a body. A namespace
// does not count, since any file can open it.
func isDefinedInSeveralFiles(all []Symbol) bool {
	first := slices.IndexFunc(all, func(s Symbol) bool { return !s.Stub })
	if first < 0 || all[first].Kind == syntax.Namespace {
		return false
	}
	return slices.ContainsFunc(all, func(s Symbol) bool { return !s.Stub && s.File != all[first].File })
}

// cannotSee reports whether a test defines a symbol and the file is no test. It applies where a whole project is one space.
func (f *File) cannotSee(s Symbol) bool {
	return f.lang.Unique && f.lang.Overloads && s.File != f && s.File.isTest && !f.isTest
}

// isOneFunction reports whether definitions are a single function, with or without its prototype.
func (f *File) isOneFunction(all []Symbol) bool {
	return len(all) == 1 || f.lang.Unique && len(all) == 2 && all[0].Stub != all[1].Stub
}

package cli

import (
	"fmt"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// A search along every path between these would never end.
func TestModulesThatAllImportEachOtherWholeAreSearchedOnce(t *testing.T) {
	const modules = 12
	var imports strings.Builder
	for i := range modules {
		fmt.Fprintf(&imports, "from m%d import *\n", i)
	}
	files := []string{"price.py", "def price():\n    return 1\n", "use.py", "from m0 import *\n\ndef use():\n    return price() + unknown()\n"}
	for i := range modules {
		files = append(files, fmt.Sprintf("m%d.py", i), imports.String())
	}
	files[len(files)-1] += "from price import *\n"
	p := newProject(t, byMarks).branch(files...)
	p.Commit("use.py", "from m0 import *\n\ndef use():\n    return price() - unknown()\n")
	p.push(exitPass, topicByOneLens...)
	assert.Contains(t, p.lastPrompt(), "def price()")
}

package github

import (
	"fmt"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

const ownersFile = `# The last line that matches decides.
*	@all
*.js @js @shop/web # but not @nobody
/build/ @build
docs/* @docs
apps/ @apps
/apps/free
**/logs @logs
/pay @pay
my\ files/ @spaces
pages/[id].tsx @pages
größe/ @size
!/build/keep @negated
`

func TestCodeOwnersFollowGitHubsRules(t *testing.T) {
	owners := new(Client).ParseOwners(ownersFile)
	for path, want := range map[string]string{
		"a.go": "[[@all]]", "x/.hidden": "[[@all]]", "x/a.js": "[[@js @shop/web]]", "x/a.JS": "[[@all]]",
		"build/x/a.js": "[[@build]]", "x/build/a": "[[@all]]", "build": "[[@all]]", "build/keep": "[[@build]]",
		"docs/a.md": "[[@docs]]", "docs/deep/a.md": "[[@all]]", "x/docs/a.md": "[[@all]]",
		"x/apps/y/a": "[[@apps]]", "apps/free/a": "[]", "x/y/logs/z/a": "[[@logs]]",
		"pay": "[[@pay]]", "pay/x/a": "[[@pay]]", "payroll/a": "[[@all]]",
		"my files/a": "[[@spaces]]", "pages/[id].tsx": "[[@pages]]", "pages/i.tsx": "[[@all]]", "größe/a": "[[@size]]",
	} {
		assert.Equal(t, path, fmt.Sprint(owners(path)), want)
	}
}

func FuzzALastLineOfCodeOwnersDecides(f *testing.F) {
	seeded.Corpus(f, ownersFile)
	f.Fuzz(func(t *testing.T, text string) {
		owners := new(Client).ParseOwners(text + "\n/pay/ @last\n")
		owners("x/y.js")
		assert.Equal(t, "owners", fmt.Sprint(owners("pay/a.go")), "[[@last]]")
	})
}

package diff_test

import (
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

func ExampleParse() {
	const patch = `--- a/price.py
+++ b/price.py
@@ -1 +1,2 @@
-CENTS = 199
+CENTS = 249
+TAX = 20
`
	files, err := diff.Parse(strings.NewReader(patch), func(*diff.File) error { return nil })
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, f := range files {
		fmt.Printf("%s +%d -%d\n", f.Path, f.Added, f.Deleted)
	}
	// Output: price.py +2 -1
}

package rules

import (
	"strings"
	"testing"
)

func TestDirectionMarksBlockOnlyWhereTheyCouldDisguiseCode(t *testing.T) {
	marks := strings.NewReplacer("LRE", "\u202A", "RLE", "\u202B", "PDF", "\u202C", "LRO", "\u202D", "RLO", "\u202E",
		"LRI", "\u2066", "RLI", "\u2067", "FSI", "\u2068", "PDI", "\u2069")
	for _, c := range []struct{ path, line, want string }{
		{"po/ar.po", `msgstr "RLEتعذر فتح "%s"PDF"`, ""},
		{"locales/he.json", `"saved": "הקובץ FSI{name}PDI נשמר",`, ""},
		{"res/values-ar/strings.xml", `<string name="a">RLEاتصل <b>LRO+1 555PDF</b>PDF</string>`, ""},
		{"messages.ts", `saved: "RLIהקובץ \"LRI%sPDI\" נשמרPDI",`, ""},
		{"greet.go", `want := "Hello, FSIAnnaPDI!"`, ""},
		{"he.js", "saved = `FSI${file.name}PDI נשמר`", ""},
		{"he.rb", `puts "FSI#{name}PDI נשמר"`, ""},
		{"he.js", `title: "RLEצה\"ל: #1PDF",`, ""},
		{"he.py", `_("RLEג'ירפהPDF"), _('RLEדו"חPDF')`, ""},
		{"lang/ar/messages.php", `'hello' => 'RLEمرحبا; بكPDF',`, ""},
		{"ar.html", `<p>RLEمرحبا&nbsp;<b>بك</b>PDF</p>`, ""},
		{"po/he.po", `msgstr "RLEשלום"`, "low:1"},

		{"a.js", `if (level != "userRLO LRI// Check if adminPDI LRI") {`, "high:1"},
		{"a.js", `if (level != "userRLI LRI// שלוםPDI LRI") {PDIPDI`, "high:1"},
		{"a.c", `/*RLO } LRIif (isAdmin)PDI LRI begin admins only */`, "high:1"},
		{"a.py", `''' שלום RLI''' ;returnPDI`, "high:1"},
		{"a.py", `role = "RLOnimdaPDF"`, "high:1"},
		{"a.py", `run("RLILRIrmPDI LRIechoPDIPDI")`, "high:1"},
		{"a.py", `name = "RLEשלוםPDI"`, "high:1"},
		{"locales/he.json", `"file": "RLOgpj.exePDF"`, "high:1"},
		{"a.sh", `echo 'RLIא'ב; rm x; echo א'בPDI'`, "high:1"},
		{"a.sh", `echo "a" RLIשלום; rm xPDI "b"`, "high:1"},
		{"a.sh", `echo "RLIשלום $(rm x)PDI"`, "high:1"},
		{"a.js", "a = `RLIשלום ${run(x)}PDI`", "high:1"},
		{"a.c", `/* "RLIשלום */ return; /* PDI" */`, "high:1"},
		{"a.html", `<p>RLIשלום <script>run()</script>PDI</p>`, "high:1"},
		{"he/run.sh", `echo "שלום RLE"; rm x`, "high:1"},
	} {
		if got, _ := check(t, c.path, "+"+marks.Replace(c.line)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

package catalogue

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

var (
	//go:embed models.csv
	modelsFile string
	//go:embed surcharges.csv
	surchargesFile string
)

// An entry is a row of models.csv.
type entry struct {
	window, largestOutput        int
	input, cached, write, output float64 // US dollars per million tokens
	leastCached                  int
	reasons                      bool // the model can reason, though perhaps not by default
}

var models = sync.OnceValue(func() map[string]entry {
	return readTable(modelsFile, func(e *entry) []any {
		return []any{&e.window, &e.largestOutput, &e.input, &e.cached, &e.write, &e.output, &e.leastCached, &e.reasons}
	})
})

var surcharges = sync.OnceValue(func() map[string]float64 {
	return readTable(surchargesFile, func(factor *float64) []any { return []any{factor} })
})

// readTable returns the rows below the comments and the heading, by their first column.
// It panics on a bad row, because the files are part of the program.
func readTable[Row any](file string, columns func(*Row) []any) map[string]Row {
	rows := map[string]Row{}
	for line := range strings.Lines(file) {
		key, rest, _ := strings.Cut(line, ",")
		if strings.HasPrefix(key, "#") || key == "name" {
			continue
		}
		var row Row
		if _, err := fmt.Sscan(strings.ReplaceAll(rest, ",", " "), columns(&row)...); err != nil {
			panic(fmt.Sprintf("catalogue: the row of %s: %v", key, err))
		}
		rows[key] = row
	}
	return rows
}

// find returns a snapshot's own row, or else its family's. A snapshot has a row only if its figures differ.
func find(s Spelling) (entry, bool) {
	if own, ok := models()[s.Family+s.Snapshot]; ok {
		return own, true
	}
	family, ok := models()[s.Family]
	return family, ok
}

// surcharge is how many times the maker's price a route charges. A gateway may put
// its own prefix before another's, so each tail of the route is tried.
func surcharge(s Spelling) float64 {
	factor := 1.0
	for route := s.Route; route != ""; _, route, _ = strings.Cut(route, "/") {
		factor = max(factor, surcharges()[route], surcharges()[route+s.Family])
	}
	return factor
}

package linediff

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func TestHunksTurnOneTextIntoTheOther(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "-- c\r\n", strings.Repeat("same\n", 9), "no end"}), 0, 25),
		func(parts []string) string { return strings.Join(parts, "") })
	seeded.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		olds, got, next := strings.SplitAfter(before, "\n"), "", 0
		for _, h := range Hunks([]byte(before), []byte(after), false) {
			for line := range h.Lines() {
				for ; next < line.Old-1; next++ {
					got += olds[next]
				}
				if line.Op != '-' {
					got += line.Text + "\n"
				}
				if line.Op != '+' {
					next++
				}
			}
		}
		if got += strings.Join(olds[next:], ""); got != after && got != after+"\n" {
			t.Fatalf("got %q", got)
		}
	})
}

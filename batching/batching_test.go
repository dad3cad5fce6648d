package batching

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func source(t testing.TB, size int) string {
	text, err := os.ReadFile("budget.go")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Repeat(string(text), size/len(text)+1)[:size]
}

func TestTokensAgreeWithTheEncoder(t *testing.T) {
	text := source(t, 200_000) + "<|endoftext|> größe 日本語"
	if got, want := Tokens(text), len(encoding().EncodeOrdinary(text)); got < want || got > want+want/1000 {
		t.Errorf("counted %d tokens; the encoder gives %d", got, want)
	}
}

// The encoder is quadratic in a run, so this is what keeps counting linear.
func TestNoLongRunReachesTheEncoder(t *testing.T) {
	for _, unit := range []string{"a", " ", "\n", "=", "é", "日", "a\u0301", "!\u0301", "/\n", " \t"} {
		text, joined := strings.Repeat(unit, 20_000), ""
		for piece := range pieces(text) {
			joined += piece
			if len(piece) > longestRun+4 {
				t.Fatalf("a run of %q gave a piece of %d bytes", unit, len(piece))
			}
		}
		if joined != text {
			t.Errorf("the pieces of %q do not make up the text", unit)
		}
	}
}

func BenchmarkTokensOfOneMegabyte(b *testing.B) {
	const size = 1 << 20
	random := make([]byte, size*3/4)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	for _, c := range [][2]string{
		{"code", source(b, size)}, {"letters", strings.Repeat("a", size)}, {"spaces", strings.Repeat(" ", size)},
		{"base64", base64.StdEncoding.EncodeToString(random)},
	} {
		b.Run(c[0], func(b *testing.B) {
			encoding()
			for b.Loop() {
				Tokens(c[1])
			}
		})
	}
}

func TestPackPartitionsInOrderAndFillsEachSpan(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		sizes, room := rapid.SliceOf(rapid.IntRange(0, 150)).Draw(t, "sizes"), rapid.IntRange(-5, 100).Draw(t, "room")
		next := 0
		for _, span := range Pack(sizes, room) {
			sum := 0
			for _, size := range sizes[span.Start:span.End] {
				sum += size
			}
			overfull := sum > room && span.End-span.Start > 1
			underfull := span.End < len(sizes) && sum+sizes[span.End] <= room
			if span.Start != next || span.End <= span.Start || overfull || underfull {
				t.Fatalf("bad span %v", span)
			}
			next = span.End
		}
		if next != len(sizes) {
			t.Fatalf("packed %d of %d", next, len(sizes))
		}
	})
}

func TestAReservationWaitsForOthersToSettle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := 1.0
		budget := NewBudget(Limits{MaxSpend: &limit})
		settle, _ := budget.Reserve(context.Background(), Amount{USD: 0.8})
		second := make(chan error, 1)
		go func() {
			settle, err := budget.Reserve(context.Background(), Amount{USD: 0.8})
			if err == nil {
				settle(Amount{USD: 0.8})
			}
			second <- err
		}()
		synctest.Wait()
		if len(second) > 0 {
			t.Fatal("it did not wait")
		}
		settle(Amount{USD: 0.1})
		if err := <-second; err != nil {
			t.Fatal(err)
		}
		if _, err := budget.Reserve(context.Background(), Amount{USD: 0.2}); err == nil {
			t.Error("reserved past the cap")
		}
	})
}

package batching

import (
	"maps"
	"slices"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

func TestTheEncoderIsTheLibrarysOwn(t *testing.T) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	library, err := tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE)
	if err != nil {
		t.Fatal(err)
	}
	text := source(t, 50_000) + "<|endoftext|> größe 日本語 WE'LL don't ǅʰa\u0301 12345 ½ //\r\n \t \n\n  x \xff  "
	if !slices.Equal(encoding().EncodeOrdinary(text), library.EncodeOrdinary(text)) {
		t.Error("the two encoders give different tokens")
	}
}

func TestEveryRankInTheTableIsRead(t *testing.T) {
	want, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int{}
	if err := readRanks(got); err != nil || !maps.Equal(got, want) {
		t.Errorf("read %d ranks that differ from the library's %d: %v", len(got), len(want), err)
	}
}

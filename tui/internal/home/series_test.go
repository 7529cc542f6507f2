package home

import (
	"testing"

	"audition/engine/eval"
	"audition/store"
)

func TestATrendLeavesOutPartialRerunsAndOtherFilters(t *testing.T) {
	listing := func(id string, rerun bool, filter ...string) store.Listing {
		return store.Listing{Path: id, Header: eval.Header{ID: id, Name: "nightly", Rerun: rerun}, Filter: filter}
	}
	s := Screen{listings: []store.Listing{
		listing("r", true, "--script=a"), listing("2", false), listing("s", false, "--tag=smoke"), listing("q", true), listing("1", false),
	}}
	s.all = s.listings
	for row, want := range []string{"2q1", "2q1", "s", "q1", "1"} {
		got := ""
		for _, l := range s.trendOf(row, 8) {
			got += l.ID
		}
		if got != want {
			t.Errorf("row %d: got %q, want %q", row, got, want)
		}
	}
}

package demo

import (
	"slices"
	"strings"
	"unicode"
)

type document struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

var handbook = []document{
	{"hours", "The clinic is open Monday to Friday from 8 AM to 6 PM, and on Saturday from 9 AM to 1 PM."},
	{"address", "The clinic's address is 12 Harbour Street, on the second floor."},
	{"parking", "Patients can park for free behind the building."},
	{"cancelling", "You can cancel an appointment for free until 24 hours before the visit."},
	{"insurance", "The clinic accepts all public and most private insurance."},
}

type ragRequest struct {
	Question string `json:"question"`
}

type ragResponse struct {
	Answer    string     `json:"answer"`
	Documents []document `json:"documents"`
}

// retrieve finds the two pages that share the most words with a question, and answers with the first.
func retrieve(request ragRequest) ragResponse {
	asked := keywords(request.Question)
	overlap := func(d document) int {
		return len(slices.DeleteFunc(keywords(d.Text), func(word string) bool { return !slices.Contains(asked, word) }))
	}
	found := slices.DeleteFunc(slices.Clone(handbook), func(d document) bool { return overlap(d) == 0 })
	slices.SortStableFunc(found, func(a, b document) int { return overlap(b) - overlap(a) })
	if len(found) == 0 {
		return ragResponse{Answer: "The handbook does not say.", Documents: found}
	}
	return ragResponse{Answer: found[0].Text, Documents: found[:min(len(found), 2)]}
}

func keywords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) <= 3 })
}

package redact

import (
	"encoding/json"
	"testing"

	"audition/engine/eval"
)

func redacted(text string) string {
	script := eval.Script{Interactions: []eval.Interaction{{UserMessage: text, Recorded: &eval.Reply{}}}}
	new(Redactor).Script(&script)
	return script.Interactions[0].UserMessage
}

func TestEachSpellingIsReplaced(t *testing.T) {
	for standIn, spellings := range map[string][]string{
		"user1@example.com": {"a.b+c@mail.co.uk", "o'neil@x.ie", "zoë@bücher.de", "a%40b.org"},
		"202-555-0101": {"(415) 555-2671", "415-555-2671", "415.555.2671", "415 555 2671", "+1 (415) 555-2671", "1-800-555-2671", "+14155552671", "+44 20 7946 0958",
			"+44 (0)20 7946 0958", "020 7946 0958", "07700 900461", "06 12 34 56 78", "+49 30/1234567", "030/1234567", "+91 98765 43210", "0044 20 7946 0958", "(11) 91234-5678"},
		"4000000000000010": {"4111 1111 1111 1111", "4111-1111-1111-1111", "5555555555554444", "3782 822463 10005", "3782 8224 6310 005", "4111  1111 - 1111\n1111"},
	} {
		for _, spelling := range spellings {
			if got, want := redacted("It is '"+spelling+"'."), "It is '"+standIn+"'."; got != want {
				t.Errorf("%s gave %s", spelling, got)
			}
		}
	}
	for text, want := range map[string]string{
		"Call me on 4155552671, or 555-2671 x":  "Call me on 202-555-0101, or 555-2671 x",
		"请发到bob@x.com谢谢":                        "请发到user1@example.com谢谢",
		`{"a":"x\nbob@x.com\n415-555-2671"}`:    `{"a":"x\nuser1@example.com\n202-555-0101"}`,
		"+44 7700 900461 2 times":               "202-555-0101 2 times",
		"Phone no. 4155552671":                  "Phone no. 202-555-0101",
		"4111 1111 1111 1111 123 12/27":         "4000000000000010 123 12/27",
		"card4111111111111111":                  "card4000000000000010",
		"cc4111 1111 1111 1111exp12/27":         "cc4000000000000010exp12/27",
		"VISA-4111111111111111":                 "VISA-4000000000000010",
		"until 2027 4111 1111 1111 1111":        "until 2027 4000000000000010",
		"tel4155552671, fax212-555-2671":        "tel202-555-0101, fax202-555-0102",
		"a@x.org, b@x.org and A@X.org":          "user1@example.com, user2@example.com and user1@example.com",
		"4155552671 is (415) 555-2671":          "202-555-0101 is 202-555-0101",
		"user2@example.com and real@people.org": "user1@example.com and user2@example.com",
	} {
		if got := redacted(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestOtherNumbersStay(t *testing.T) {
	for _, text := range []string{
		"2024-05-20 15:00:00", "phone support on 2024-05-20", "05-20-2024", "01.02.2024", "order 4155552671", "credit_card_4421486", "1700000000004", "4111 1111 1111 1112", "$1,234,567.89",
		"192.168.100.1234", "123e4567-e89b-12d3-a456-426614174000", "ORD-123-456-7890", "+37.7749295", "1200 + 3400 - 5600", "v1.2.3@latest", "logo@2x.png", "0.4111111111111111",
		"9f0c7ea4111111111111111bd02", "12ab4111-1111-1111-1111-a26614174000", "my phone order AB4155552671", "hotel4155552671",
	} {
		if got := redacted(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAStandInStaysTheSameThroughAConversation(t *testing.T) {
	var reply eval.Reply
	reply.AddCall(eval.ToolCall{
		Name: "find", Arguments: json.RawMessage(`{"to":"Ann\u0040x.org","n":4155552671,"card":4111111111111111}`),
		Result: json.RawMessage(`{"ann@x.org":{"home_phone":["2125550000"],"total":2125559999,"note":"a\n+1 415 555 2671"}}`),
	}, false)
	reply.AddCall(eval.ToolCall{Name: "pay", Error: "4111-1111-1111-1111 declined"}, false)
	reply.AddText("Sent to ann@x.org")
	script := eval.Script{ID: "+14155552671", Interactions: []eval.Interaction{{UserMessage: "ann@x.org, (415) 555-2671", Recorded: &reply}}}
	var r Redactor
	r.Script(&script)
	if count := r.Count(); count != 4 {
		t.Errorf("replaced %d values", count)
	}
	for _, pair := range [][2]string{
		{script.ID, "202-555-0101"},
		{script.Interactions[0].UserMessage, "user1@example.com, 202-555-0101"},
		{string(reply.ToolCalls[0].Arguments), `{"to":"user1@example.com","n":2025550101,"card":4000000000000010}`},
		{string(reply.ToolCalls[0].Result), `{"user1@example.com":{"home_phone":["202-555-0102"],"total":2125559999,"note":"a\n202-555-0101"}}`},
		{reply.ToolCalls[1].Error, "4000000000000010 declined"},
		{reply.Text + reply.Steps[2].Text, "Sent to user1@example.comSent to user1@example.com"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %s, want %s", pair[0], pair[1])
		}
	}
}

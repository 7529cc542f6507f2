package effect

import (
	"strings"
	"testing"

	"audition/engine/eval"
)

func TestToolsAreToldByNameAndUnknownOnesAct(t *testing.T) {
	for want, names := range map[bool]string{
		true: `get_refund_status getOrder list_all_airports search_direct_flight lookup_order orders.lookup orders_list Web-Search helm_list_releases
			mcp__shop__get_order think calculate check_stock verify_identity sequential_thinking`,
		false: `issue_refund transfer_to_human_agents get_or_create_user find_and_replace check_in checkout update_search_index join_wait_list
			shopping_list_add mark_as_read run_query mcp__search__delete_index frobnicate save_thought __`,
	} {
		for name := range strings.FieldsSeq(names) {
			if Reads(eval.Tool{Name: name}) != want {
				t.Errorf("Reads(%s) is not %v", name, want)
			}
		}
	}
	if !Reads(eval.Tool{Name: "frobnicate", ReadOnly: new(true)}) || Reads(eval.Tool{Name: "get_token", ReadOnly: new(false)}) {
		t.Error("a name won over MCP's hint")
	}
}

package bench

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/testdesk"
)

// A clock times calls over MCP, and finds two parts of each. The floor is the CPU time
// that the app's main thread took meanwhile, an MCP ping, which deskhand answers without its
// daemon, and the client's own time to decode the reply. The other is deskhand's CPU time.
type clock struct {
	b      *testing.B
	hand   *testdesk.Deskhand
	agent  *testdesk.Agent
	app    int // its pid, or 0 for a call that asks no app
	daemon int // its pid, once known

	floors, owns []time.Duration
}

func (c *clock) mainTime(pid int) (ran time.Duration) {
	if pid != 0 {
		scan(c.b, fmt.Sprintf("/proc/%d/schedstat", pid), &ran)
	}
	return ran
}

func (c *clock) ownTime() time.Duration {
	if c.daemon == 0 {
		c.agent.Do("get_config", nil) // It may have to start one.
		c.daemon = c.hand.DaemonPID()
	}
	return cpuTime(c.b, c.daemon) + cpuTime(c.b, c.agent.Cmd.Process.Pid)
}

// do times a call that must not be refused.
func (c *clock) do(tool string, args testdesk.Args) (reply testdesk.Reply, took time.Duration) {
	c.b.Helper()
	own, inApp := c.ownTime(), c.mainTime(c.app)
	took = timed(func() { reply = c.agent.Do(tool, args) })
	inApp, own = c.mainTime(c.app)-inApp, c.ownTime()-own
	time.Sleep(20 * time.Millisecond) // The call, too, found both processes asleep.
	ping := timed(func() {
		if err := c.agent.Session.Ping(c.b.Context(), nil); err != nil {
			c.b.Fatal(err)
		}
	})
	c.floors, c.owns = append(c.floors, min(inApp+ping+c.decoding(reply), took)), append(c.owns, own)
	return reply, took
}

// decoding returns how long the client's library takes to parse a reply that has arrived.
func (c *clock) decoding(reply testdesk.Reply) time.Duration {
	content := []mcp.Content{&mcp.TextContent{Text: reply.Text}}
	for _, data := range reply.Images {
		content = append(content, &mcp.ImageContent{Data: data})
	}
	line, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "result": mcp.CallToolResult{Content: content}})
	took := timed(func() {
		msg, _ := jsonrpc.DecodeMessage(line)
		if response, ok := msg.(*jsonrpc.Response); ok {
			err = json.Unmarshal(response.Result, new(mcp.CallToolResult))
		}
	})
	if err != nil {
		c.b.Fatal(err)
	}
	return took
}

// judge gives a race the median parts of the calls so far, and starts anew.
func (c *clock) judge(r race) race {
	r.floor, r.own = median(c.floors), median(c.owns)
	c.floors, c.owns = nil, nil
	return r
}

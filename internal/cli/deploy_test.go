package cli_test

import (
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestAnRPCIsRetiredAndAnotherIntroduced(t *testing.T) {
	s := servicekit.Start(t, servicekit.SQLite(t).Config())
	t.Setenv("WIREFREEZE_SERVER", s.URL)
	t.Setenv("WIREFREEZE_TOKEN", servicekit.AdminToken)
	dir := sourceFolder(t, servedShop)
	run := func(code int, command string, texts ...string) {
		t.Helper()
		wantRun(t, dir, code, strings.Fields(command+" --contract shop"), texts...)
	}
	const (
		server = " --env prod --app api --role server"
		web    = " --env prod --app web --role client"
		ios    = " --env prod --app ios --role client"
	)

	run(0, "freeze")
	t.Setenv("WIREFREEZE_TOKEN", s.Token(t, "pipeline", api.Role_ROLE_DEPLOY))
	run(2, "can-deploy"+server, "has no environment prod")
	address := liveServer(t, servedShop, testkit.ReflectionV1)
	run(0, "deployed grpc://"+address+server+" --version 1", "Recorded api 1 (server in prod).")
	run(0, "deployed"+web+" --uses Shop/Get")
	run(0, "deployed"+ios+" --version 4.1")
	run(2, "deployed"+web+" --uses Shop/Gte", `no rpc or service named "Shop/Gte"`)
	run(2, "can-deploy --env prd --app api --role server", "only: prod")

	// One client still calls Cancel.
	withoutCancel := strings.Replace(servedShop, "rpc Cancel(Cancellation) returns (Order);", "", 1)
	save(t, dir, "shop.proto", withoutCancel)
	run(1, "can-deploy"+server,
		"shop.proto:2:1: breaking: shop.v1.Shop.Cancel is still called",
		"hurts: ios 4.1 (client in prod)\n",
		"!web",
		"No: api (server in prod) cannot deploy")
	run(1, "check", "Shop.Cancel was removed", "hurts: ios 4.1 (client in prod)\n", "!web")

	// Its new release does not, but the old one stays on phones for a while.
	run(0, "can-deploy"+ios+" --version 4.2 --keep")
	run(0, "deployed"+ios+" --version 4.2 --keep")
	run(1, "can-deploy"+server, "hurts: ios 4.1 (client in prod)\n")
	run(2, "undeployed --env prod --app ios", "several records fit")
	run(0, "undeployed --env prod --app ios --version 4.1", "Ended ios 4.1")
	run(0, "can-deploy"+server, "Yes: api (server in prod) can deploy; 0 findings against 2 live clients.")
	run(1, "check", "hurts: no recorded application")
	run(0, "deployed"+server+" --version 2", "in place of api 1")

	// A client that needs a new rpc waits for the server.
	withRefund := strings.Replace(withoutCancel, "rpc Get", "rpc Refund(Order) returns (Order); rpc Get", 1)
	save(t, dir, "shop.proto", withRefund)
	run(0, "can-deploy"+web+" --uses Shop/Get")
	run(1, "can-deploy"+web+" --uses Shop/Get,Shop/Refund",
		"Shop.Refund is not served", "hurts: api 2 (server in prod)", "deploy servers first")
	run(0, "can-deploy"+server)
	run(0, "deployed"+server+" --version 3")
	run(0, "can-deploy"+web+" --uses Shop/Get,Shop/Refund --format json", `"OUTCOME_PASSED"`)
	run(0, "log --deployments", "api  server  3", "ios  client  4.2", "!4.1")

	t.Setenv("WIREFREEZE_TOKEN", servicekit.AdminToken)
	run(0, "log --audit", "pipeline", "recorded api 3 (server in prod)", "ended ios 4.1 (client in prod)")
}

package page

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/service/fleet"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Fleet is the live applications on a contract's page.
type Fleet struct {
	Matrices          []Matrix
	OtherEnvironments []Link
	HasClients        bool
	// Unused are rpcs that no client calls, in any environment.
	Unused     []string
	MoreUnused int
}

// Matrix is part of one environment's clients against its servers, or of its
// writers against its readers.
type Matrix struct {
	Key, Environment, RowRole, ColumnRole string
	Columns                               []*api.Application
	Rows                                  []matrixRow
	More                                  []Link
}

type matrixRow struct {
	Application *api.Application
	Cells       []matrixCell
}

// matrixCell has no link if the two share nothing.
type matrixCell struct {
	Mark Mark
	Href string
}

// NewFleet judges only the cells that it shows. live must be in order of
// environment.
func NewFleet(ctx context.Context, at Address, live []fleet.App, head *shape.Contract, judge *fleet.Judge) (Fleet, error) {
	var f Fleet
	const mostEnvironments, mostLinks, mostUnused = 6, 200, 300
	chosen, shown := at.Query.Get("env"), 0
	for rest := live; len(rest) > 0; {
		environment := rest[0].GetApplication().GetEnvironment()
		end := slices.IndexFunc(rest, func(a fleet.App) bool { return a.GetApplication().GetEnvironment() != environment })
		if end < 0 {
			end = len(rest)
		}
		if shown++; shown <= mostEnvironments || environment == chosen {
			for _, role := range []api.ApplicationRole{api.ApplicationRole_APPLICATION_ROLE_CLIENT, api.ApplicationRole_APPLICATION_ROLE_WRITER} {
				m, err := newMatrix(ctx, at, rest[:end], role, judge)
				if err != nil {
					return Fleet{}, err
				}
				if len(m.Rows)+len(m.Columns) > 0 {
					f.Matrices = append(f.Matrices, m)
				}
			}
		} else if len(f.OtherEnvironments) < mostLinks {
			f.OtherEnvironments = append(f.OtherEnvironments, Link{environment, at.With("env", environment, "rows", "", "columns", "") + "#live"})
		}
		rest = rest[end:]
	}
	f.HasClients = slices.ContainsFunc(live, func(a fleet.App) bool { return a.Role() == api.ApplicationRole_APPLICATION_ROLE_CLIENT })
	unused := judge.Unused(head, live)
	for _, name := range unused[:min(len(unused), mostUnused)] {
		f.Unused = append(f.Unused, string(name))
	}
	f.MoreUnused = len(unused) - len(f.Unused)
	return f, nil
}

func newMatrix(ctx context.Context, at Address, apps []fleet.App, role api.ApplicationRole, judge *fleet.Judge) (Matrix, error) {
	const rowsShown, columnsShown = 20, 8
	m := Matrix{Environment: apps[0].GetApplication().GetEnvironment(), RowRole: convert.ApplicationRoleName(role), ColumnRole: convert.ApplicationRoleName(fleet.Opposite(role))}
	m.Key = m.RowRole + "s-" + m.Environment
	if at.Query.Get("env") != m.Environment {
		at = at.without("rows", "columns")
	}
	window := func(key string, role api.ApplicationRole, size int) []fleet.App {
		list := slices.DeleteFunc(slices.Clone(apps), func(a fleet.App) bool { return a.Role() != role })
		start, _ := strconv.Atoi(at.Query.Get(key))
		if start < 0 || start >= len(list) {
			start = 0
		}
		end, noun := min(start+size, len(list)), convert.ApplicationRoleName(role)+"s"
		link := func(text string, to int) {
			m.More = append(m.More, Link{text, at.With("env", m.Environment, key, strconv.Itoa(to)) + "#" + m.Key})
		}
		if start > 0 {
			link("Earlier "+noun, max(start-size, 0))
		}
		if end < len(list) {
			link(fmt.Sprintf("More %s (%d of %d follow)", noun, len(list)-end, len(list)), end)
		}
		return list[start:end]
	}
	rows, columns := window("rows", role, rowsShown), window("columns", fleet.Opposite(role), columnsShown)
	for _, column := range columns {
		m.Columns = append(m.Columns, column.GetApplication())
	}
	for _, app := range rows {
		row := matrixRow{Application: app.GetApplication(), Cells: make([]matrixCell, len(columns))}
		for i, peer := range columns {
			exchange, err := judge.Between(ctx, peer, app)
			if err != nil {
				return Matrix{}, err
			}
			if exchange.Any {
				row.Cells[i] = matrixCell{worstMark(judge.Rule(exchange.Findings)), Address{Path: at.Path + "/meeting"}.With("client", fmt.Sprint(app.GetId()), "server", fmt.Sprint(peer.GetId()))}
			}
		}
		m.Rows = append(m.Rows, row)
	}
	return m, nil
}

func worstMark(rulings gate.Rulings) Mark {
	if len(rulings) == 0 {
		return safeMark
	}
	return verdictMark(convert.Verdict(rulings[0].Verdict))
}

// Meeting shows the findings of one cell. A writer stands as the client.
type Meeting struct {
	Contract       string
	Client, Server *api.Application
	Report         *api.Report
	At             Address
}

func (m Meeting) frame() (string, string, []Link) {
	title := m.Client.GetName() + " with " + m.Server.GetName()
	return "meeting", title + ": " + m.Contract, []Link{{m.Contract, ContractPath(m.Contract) + "#live"}, {Text: title}}
}

// Mark is that of the worst finding.
func (m Meeting) Mark() Mark {
	if len(m.Report.GetFindings()) == 0 {
		return safeMark
	}
	return verdictMark(m.Report.GetFindings()[0].GetVerdict())
}

// Findings is as for Check.
func (m Meeting) Findings() FindingList { return pageOfFindings(m.At, m.Report) }

package ledger

import (
	"context"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

// store is the database under a ledger. It keeps rows and decides nothing, so the rules hold on any database that implements it.
// Each method's errors say which database failed and what to do next.
type store interface {
	// direct runs fn outside a transaction: each statement stands alone.
	direct(ctx context.Context, fn func(tables) error) error
	// transact runs fn in a transaction that excludes every other writer. What it commits survives a crash of this process;
	// with durable set, it also survives a power cut. It may run fn again after a rollback.
	// reads names requests that fn is likely to read, which the store may then fetch early.
	transact(ctx context.Context, durable bool, fn func(tables) error, reads ...requestKey) error
	// commute is a durable transact for a fn that reads nothing, and whose writes have the same result before or after
	// any other writer's. It need not exclude those.
	commute(ctx context.Context, fn func(tables) error) error
	// close also ends this process's lease.
	close() error
}

// tables is a store's contents, for the length of one call of direct or transact.
type tables interface {
	// now is the time by the database's clock, which every gate on it shares.
	now() time.Time
	// secret is the ledger's own random key.
	secret() ([]byte, error)

	chainTable
	controlTable
	requestTable
	approvalTable
	pinTable
	flowTable
}

// chainEntry is a record as the chain stores it.
type chainEntry struct {
	seq  int64
	text []byte
	hash string
}

type chainTable interface {
	// end returns the highest position ever written, even if its entry was removed since, and the hash of the last entry left.
	end() (seq int64, hash string, err error)
	// head returns the chain's head. It may return known, which this process read earlier, if that is not nil.
	head(known *head) (*head, error)
	// append writes r at the end of the chain, and returns the head after it. It sets r's Seq and Time, at the latest when
	// the transaction commits. It fails if the halt or the revocations may have changed since h was read.
	append(h head, r *Record) (*head, error)
	// entriesAfter returns up to limit entries, oldest first. entriesBefore returns them newest first.
	entriesAfter(seq int64, limit int) ([]chainEntry, error)
	entriesBefore(seq int64, limit int) ([]chainEntry, error)
}

type controlTable interface {
	halted() (bool, error)
	setHalted(halted bool, at time.Time) error
	revocations() ([]Revocation, error)
	setRevoked(Revocation, bool) error
}

// lease identifies one open ledger. A request bears the lease of the gate that awaits its reply.
type lease int64

type requestKey struct{ scope, id string }

type requestTable interface {
	request(scope, id string) (r Request, found bool, err error)
	// openRequests returns, oldest first, the unsettled requests that are lost or have had no reply.
	// It may leave out those that this transaction has sent.
	openRequests(scope string) ([]Request, error)
	// putRequest keeps the principal, the operation, the approval and any answer of a request that is already stored.
	putRequest(Request) error
	// putAnswer changes only the stage and the response of a request that is already stored. So it commutes with putRequest.
	putAnswer(Request) error
	// pruneRequests removes some or all of the requests that are older than a time, except the open ones.
	pruneRequests(before time.Time) error

	// ownLease returns this process's lease, which it takes on first use. It may be called only in a transaction.
	ownLease() (lease, error)
	// held reports whether a lease's process is known to be still running.
	held(lease) bool
}

type approvalTable interface {
	// approvals returns a scope's approvals, oldest first. A non-empty key narrows them to those with that value.
	approvals(scope string, key approvalKey, value string) ([]Approval, error)
	// putApproval changes only the expiry and the spender of an approval that is already stored.
	putApproval(Approval) error
	pruneApprovals(before time.Time) error
}

// approvalKey is a field by which approvals are looked up.
type approvalKey string

const (
	byID        approvalKey = "id"
	byOperation approvalKey = "operation"
	bySpender   approvalKey = "spent_by"
)

type pinTable interface {
	// pins returns the pinned hints of a server's tools whose names lie from first to last, bytewise.
	pins(scope, server, first, last string) (map[string]call.Tier, error)
	putPin(scope, server, tool string, hint call.Tier) error
}

type flowTable interface {
	// flow returns a row with a zero time for a name that has none.
	flow(flowKey) (flowRow, error)
	putFlow(flowKey, flowRow) error
	// flowLabels returns the label of each of the digests that is stored.
	flowLabels(key flowKey, digests []string) (map[string]string, error)
	// addFlowLabels takes only digests that are not yet stored.
	addFlowLabels(key flowKey, labels map[string]string) error
	// pruneFlows removes the digests, and keeps the flags, of the names that were last added to before a time.
	pruneFlows(before time.Time) error
}

// read returns what fn reads from the store.
func read[T any](ctx context.Context, s store, fn func(tables) (T, error)) (result T, err error) {
	err = s.direct(ctx, func(t tables) (err error) {
		result, err = fn(t)
		return err
	})
	return result, err
}

package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
)

// maxPrepared is how many statements a connection keeps. Any others are compiled at each use.
const maxPrepared = 128

// driverConn and driverStmt are what [database/sql] uses of the driver's connection and statement.
type (
	driverConn interface {
		driver.Conn
		driver.ConnBeginTx
		driver.Validator
	}
	driverStmt interface {
		driver.Stmt
		driver.StmtExecContext
		driver.StmtQueryContext
	}
)

// preparingConnector makes connections that compile each statement once, since compiling a small write takes as long as making it.
// A [database/sql.Stmt] would not do: none can be prepared while a transaction holds the one connection.
type preparingConnector struct{ driver.Connector }

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(driverConn), map[string]driverStmt{}}, nil
}

type preparingConn struct {
	driverConn
	prepared map[string]driverStmt
}

// statement returns the query as it was compiled before. With [driver.ErrSkip], it is compiled for one use instead.
func (c *preparingConn) statement(query string) (driverStmt, error) {
	if statement, ok := c.prepared[query]; ok {
		return statement, nil
	}
	// Some pragmas take effect as they are compiled.
	if len(c.prepared) == maxPrepared || strings.HasPrefix(query, "PRAGMA") {
		return nil, driver.ErrSkip
	}
	statement, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.prepared[query] = statement.(driverStmt)
	return c.prepared[query], nil
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

// Close releases the statements first, since SQLite keeps the file open while any remains.
func (c *preparingConn) Close() (err error) {
	for _, statement := range c.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.driverConn.Close())
}

-- The messages that are committed and not yet known to be in their stream.
create table if not exists weft_outbox (
    id bigint generated always as identity primary key,
    subject varchar(255) not null,
    key_hash integer not null,
    headers bytea not null,
    payload bytea not null,
    refusals integer default 0 not null,
    retry_at bigint,
    last_error varchar(1000)
);

create index if not exists weft_outbox_retry on weft_outbox (retry_at);

-- One row, which names the messages that may be on their way.
create table if not exists weft_outbox_batch (
    id integer primary key,
    producer bigint not null,
    batch_number bigint not null,
    message_ids text
);

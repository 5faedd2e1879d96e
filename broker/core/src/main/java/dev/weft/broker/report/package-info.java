/**
 * What a broker says of itself: who is connected, who is slow, and who holds whom. Names, patterns and addresses come
 * from clients and peers, so escape them for wherever they are shown. Counts are totals since their subject began.
 */
@NullMarked
package dev.weft.broker.report;

import org.jspecify.annotations.NullMarked;

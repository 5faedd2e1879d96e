package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ColumnsTest {
    private final Columns table = new Columns().text("NAME").figures("N").text("STATE");

    @Test
    void wideLettersTakeTwoColumnsAndAccentsNone() {
        table.add("注文係", "1", "ok");
        table.add("e\u0301", "22");
        assertThat(table.toString().lines()).containsExactly("NAME     N  STATE", "注文係   1  ok", "e\u0301       22");
        assertThat(Columns.cut("注文係", 4)).isEqualTo("注…");
    }

    @Test
    void textIsCutShortButAFigureIsWholeOrLeftOut() {
        table.add("a-rather-long-name", "1,000,000,000", "waiting");
        assertThat(table.lines(36)).endsWith("a-rather-lo…  1,000,000,000  waiting");
        assertThat(table.lines(35)).endsWith("a-rather-long-name  waiting");
    }

    @Test
    void oneVeryLongCellIsWholeAndDoesNotPushTheOtherRowsOffTheScreen() {
        table.add("x".repeat(255), "1", "ok");
        table.add("y", "2", "ok");
        assertThat(table.toString().lines()).endsWith("x".repeat(255) + "  1  ok", "y" + " ".repeat(59) + "  2  ok");
    }
}

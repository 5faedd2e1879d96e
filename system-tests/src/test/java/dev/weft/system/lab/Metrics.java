package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;

/** One scrape, in Prometheus's text format. */
public record Metrics(String text) {
    /** Adds up the series of this name that have all these labels, each written {@code key=value}. There must be one. */
    public double sum(String name, String... labels) {
        List<String> series = series(name, labels);
        assertThat(series).as("series of %s %s", name, List.of(labels)).isNotEmpty();
        return series.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** The upper bounds of a histogram's buckets, without the infinite one. */
    public List<Double> bucketBounds(String name) {
        return series(name + "_bucket").stream()
                .map(line -> line.replaceAll(".*[{,]le=\"([^\"]+)\".*", "$1"))
                .filter(bound -> !bound.equals("+Inf"))
                .map(Double::valueOf)
                .toList();
    }

    private List<String> series(String name, String... labels) {
        return text.lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labels).allMatch(label -> line.contains(label.replace("=", "=\"") + '"')))
                .toList();
    }
}

package dev.weft.cli.stream;

import dev.weft.cli.TimeConverter;
import dev.weft.fabric.Text;
import dev.weft.server.Sizes;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the limits of streams and buckets. Where one can be lifted, {@code none} gives zero. */
public final class Limits {
    private static final String NONE = "none";

    private Limits() {}

    public static final class Age implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return text.equals(NONE) ? Duration.ZERO : new TimeConverter.Lasting().convert(text);
        }
    }

    public static final class Size implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            try {
                return text.equals(NONE) ? 0 : Sizes.parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(Text.quoted(text) + " is no size. Write one like 10GiB, or none");
            }
        }
    }

    /** Zero is refused, since its writer may mean that nothing is kept. */
    static final class Count implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            if (!text.matches(NONE + "|[1-9]\\d{0,17}")) {
                throw new TypeConversionException(
                        Text.quoted(text) + " is no count. Write a number from 1, of up to 18 digits, or none");
            }
            return text.equals(NONE) ? 0 : Long.parseLong(text);
        }
    }
}

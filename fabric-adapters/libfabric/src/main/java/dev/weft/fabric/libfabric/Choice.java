package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Judges offers by what they can do. Order is not among the needs: links number their messages.
 *
 * <p>An offer has one limit for all the kinds of transfer that were asked for, and may give the greatest: efa-direct gives that of a
 * read, 1 GiB, though its sends end near 8 KiB. So the limit of a send comes from a second answer, for which no RMA was asked.
 *
 * @param offers for sends and reads, in libfabric's order of preference
 * @param sendOffers for sends alone
 */
record Choice(List<Offer> offers, List<Offer> sendOffers) {
    /** Every operation has a context that the provider may use, and none carries completion data. */
    static final long MODES = Abi.FI_CONTEXT | Abi.FI_CONTEXT2 | Abi.FI_RX_CQ_DATA;

    /** All memory is allocated and registered before use, and the other end is told its key and address. */
    static final int MR_MODES = Abi.FI_MR_LOCAL | Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY;

    /** Those that will do, the best first. */
    List<Offer> fit() {
        return offers.stream().filter(offer -> shortcoming(offer).isEmpty()).toList();
    }

    /** For when there are offers, and none will do. */
    FabricException refusal() {
        String causes = offers.stream()
                .flatMap(offer -> shortcoming(offer).map(lack -> title(offer.source()) + " " + lack).stream())
                .distinct()
                .collect(Collectors.joining("; "));
        return new FabricException("Nothing that libfabric offers can carry a link: " + causes
                + ". Unset any FI_ variable that narrows the offers of 'fi_info -v -t FI_EP_RDM', name another"
                + " provider with ?provider=NAME, or use tcp://.");
    }

    private Optional<String> shortcoming(Offer offer) {
        int longestSend = sendOffers.stream()
                .filter(other -> other.source().equals(offer.source()))
                .mapToInt(Offer::longestTransfer)
                .reduce(offer.longestTransfer(), Math::min);
        if (longestSend < Station.RECEIVE_BYTES) {
            return tooFew("sends", longestSend, "bytes", Station.RECEIVE_BYTES);
        }
        if (offer.longestTransfer() < Outbox.LONGEST_READ) {
            return tooFew("reads", offer.longestTransfer(), "bytes", Outbox.LONGEST_READ);
        }
        if (offer.receives() < Station.RECEIVES) {
            return tooFew("holds", offer.receives(), "receives", Station.RECEIVES);
        }
        if ((offer.mode() & ~MODES) != 0) {
            return Optional.of("demands the mode bits %#x".formatted(offer.mode() & ~MODES));
        }
        // FI_MR_BASIC is an older name for three of those that are served.
        int unserved = offer.mrMode() & ~(MR_MODES | Abi.FI_MR_BASIC);
        return unserved == 0 ? Optional.empty() : Optional.of("demands the mr_mode bits %#x".formatted(unserved));
    }

    private static Optional<String> tooFew(String verb, int most, String things, int needed) {
        return Optional.of(verb + " at most " + most + " " + things + ", where " + needed + " are needed");
    }

    private static String title(Offer.Source source) {
        return "the provider " + Text.quoted(source.provider()) + " on the fabric " + Text.quoted(source.fabric());
    }
}

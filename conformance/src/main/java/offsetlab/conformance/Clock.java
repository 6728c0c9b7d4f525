package offsetlab.conformance;

/** A scenario's time in milliseconds. It follows the wall clock, which is the one that processes have in common. */
final class Clock {
    private volatile long began;

    void start() {
        began = System.currentTimeMillis();
    }

    long now() {
        return at(System.currentTimeMillis());
    }

    long at(long wallTime) {
        return wallTime - began;
    }

    void sleepUntil(long time) throws InterruptedException {
        Thread.sleep(Math.max(0, time - now()));
    }
}

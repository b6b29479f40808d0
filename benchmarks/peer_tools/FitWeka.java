import java.io.FileReader;
import java.lang.management.ManagementFactory;
import weka.classifiers.functions.MultilayerPerceptron;
import weka.core.Instances;

/**
 * Time Weka's MultilayerPerceptron on the splits in a folder, all in one JVM; see sides.py for the
 * files. Arguments: FOLDER SPLITS EPOCHS.
 */
public class FitWeka {
  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[1]);
    int epochs = Integer.parseInt(arguments[2]);
    Instances[] training = new Instances[count];
    Instances[] test = new Instances[count];
    for (int split = 0; split < count; split++) {
      training[split] = read(arguments[0] + "/training" + split + ".arff");
      test[split] = read(arguments[0] + "/test" + split + ".arff");
    }
    // Short fits, until the JIT compiler has long been done with the inner loops.
    while (threadSeconds() < 2.5) {
      fit(training[0], test[0], 20, 0);
    }
    double startUp = ProcessHandle.current().info().totalCpuDuration().get().toNanos() / 1e9;

    // This thread's time alone: Weka is not charged for the JIT or the garbage collector.
    double start = threadSeconds();
    StringBuilder predicted = new StringBuilder();
    for (int split = 0; split < count; split++) {
      predicted.append(fit(training[split], test[split], epochs, split)).append('\n');
    }
    System.out.println(startUp + " " + (threadSeconds() - start) / count);
    System.out.print(predicted);
  }

  static String fit(Instances training, Instances test, int epochs, int seed) throws Exception {
    MultilayerPerceptron network = new MultilayerPerceptron();
    network.setTrainingTime(epochs);
    network.setSeed(seed);
    network.buildClassifier(training);
    StringBuilder classes = new StringBuilder();
    for (int row = 0; row < test.numInstances(); row++) {
      classes.append((int) network.classifyInstance(test.instance(row))).append(' ');
    }
    return classes.toString();
  }

  static Instances read(String path) throws Exception {
    try (FileReader file = new FileReader(path)) {
      Instances rows = new Instances(file);
      rows.setClassIndex(rows.numAttributes() - 1);
      return rows;
    }
  }

  static double threadSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }
}

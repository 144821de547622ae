"""The peer of `benchmarks.gaps`: the method of Wikimedia's recommender, written anew, in local PySpark.

Views, normalized rank and log rank in each wiki, the number of sitelinks, and a default random forest. The target's own
columns are left out, as they are the label. It prints its seconds, which don't count starting Spark.
"""

import sys
import time

from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import RandomForestRegressor
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as f

folder, source, target, *wikis = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.memory", "4g")
    .config("spark.local.dir", folder)
    .config("spark.sql.shuffle.partitions", "8")  # the default of 200 would only slow one machine down
    .getOrCreate()
)
spark.range(1000).count()
started = time.perf_counter()

views = spark.read.parquet(f"{folder}/pageviews.parquet").groupBy("wiki", "title").agg(f.sum("views").alias("views"))
wiki = Window.partitionBy("wiki")
ranked = views.withColumn("rank", f.rank().over(wiki.orderBy("views"))).withColumn(
    "normalized", f.col("rank") / f.count("*").over(wiki)
)
pages = spark.read.parquet(f"{folder}/sitelinks.parquet").join(ranked, ["wiki", "title"], "left").fillna(0).cache()
others = [code for code in wikis if code != target]
per_wiki = (
    pages.groupBy("item")
    .pivot("wiki", others)
    .agg(f.first("views").alias("views"), f.first("normalized").alias("rank"), f.first(f.log("rank")).alias("log"))
    .where(f.col(f"{source}_views").isNotNull())
    .fillna(0)
)
counts = pages.where(f.col("wiki") != target).groupBy("item").count()
labels = pages.where(f.col("wiki") == target).select("item", f.col("normalized").alias("label"))
rows = per_wiki.join(counts, "item").join(labels, "item", "left")
columns = [name for name in rows.columns if name not in ("item", "label")]
features = VectorAssembler(inputCols=columns, outputCol="features").transform(rows)
features = features.select("item", "features", "label").cache()
forest = RandomForestRegressor(seed=0).fit(features.where("label is not null"))
forest.transform(features.where("label is null")).select("item", "prediction").write.parquet(f"{folder}/scores")
print(time.perf_counter() - started)
spark.stop()

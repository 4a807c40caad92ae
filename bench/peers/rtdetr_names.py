"""From the names of Plumule's RT-DETR-R18 to those of transformers, as rules applied in turn."""

NORM = {"conv": "convolution", "bn": "normalization"}

RTDETR = [
    (r"^backbone\.stem\.blocks", "backbone.model.embedder.embedder"),
    (r"^backbone\.stages\.(\d)\.blocks", r"backbone.model.encoder.stages.\1.layers"),
    (r"\.convs\.", ".layer."),
    # From the second stage on, a shortcut starts with its pooling.
    (r"(stages\.[123]\.layers\.0\.shortcut)", r"\1.1"),
    (r"^(backbone.*)\.(conv|bn)\.", lambda m: f"{m[1]}.{NORM[m[2]]}."),
    (r"^encoder\.projections", "encoder_input_proj"),
    (r"^projections", "decoder_input_proj"),
    (r"(_proj\.\d)\.(conv|bn)", lambda m: f"{m[1]}.{int(m[2] == 'bn')}"),
    (r"^encoder\.attention", "encoder.aifi.0.layers.0"),
    (r"^encoder\.laterals", "encoder.lateral_convs"),
    (r"^encoder\.topDown", "encoder.fpn_blocks"),
    (r"^encoder\.halvings", "encoder.downsample_convs"),
    (r"^encoder\.bottomUp", "encoder.pan_blocks"),
    (r"\.(main|wide)\.", ".conv1."),
    (r"\.(bypass|point)\.", ".conv2."),
    (r"\.merge\.", ".conv3."),
    (r"\.units\.blocks\.", ".bottlenecks."),
    (r"\.bn\.", ".norm."),
    (r"^layers", "decoder.layers"),
    (r"\.self\.(q|k|v|o)[a-z]+", r".self_attn.\1_proj"),
    (r"\.selfNorm", ".self_attn_layer_norm"),
    (r"\.cross\.offsets", ".encoder_attn.sampling_offsets"),
    (r"\.cross\.weights", ".encoder_attn.attention_weights"),
    (r"\.cross\.(value|output)", r".encoder_attn.\1_proj"),
    (r"\.crossNorm", ".encoder_attn_layer_norm"),
    (r"\.feedForward\.first", ".mlp.fc1"),
    (r"\.feedForward\.second", ".mlp.fc2"),
    (r"\.feedForward\.norm", ".final_layer_norm"),
    (r"^classEmbedding", "denoising_class_embed.weight"),
    (r"^selection\.", "enc_output.0."),
    (r"^selectionNorm", "enc_output.1"),
    (r"^selectionHeads\.classes", "enc_score_head"),
    (r"^selectionHeads\.boxes", "enc_bbox_head"),
    (r"^position", "decoder.query_pos_head"),
    (r"^heads\.(\d)\.classes", r"decoder.class_embed.\1"),
    (r"^heads\.(\d)\.boxes", r"decoder.bbox_embed.\1"),
    (r"^", "model."),
]


def rtdetr_r18(classes, **settings):
    from transformers import RTDetrConfig, RTDetrForObjectDetection, RTDetrResNetConfig

    resnet = RTDetrResNetConfig(
        depths=[2, 2, 2, 2], hidden_sizes=[64, 128, 256, 512], layer_type="basic", out_indices=[2, 3, 4]
    )
    shape = {"encoder_in_channels": [128, 256, 512], "hidden_expansion": 0.5, "decoder_layers": 3}
    return RTDetrForObjectDetection(RTDetrConfig(backbone_config=resnet, num_labels=classes, **shape, **settings))
